// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Every access to registered memory. Each checks its key anew under the regions' lock, so a region
 * is never touched once ibv_dereg_mr() has returned.
 */
#include "state.h"
#include "transport/regions.h"

static pthread_rwlock_t *lock_regions(struct ibv_pd *pd)
{
	pthread_rwlock_t *lock = &to_pd(pd)->regions->lock;

	pthread_rwlock_rdlock(lock);
	return lock;
}

/*
 * Programs spin on the end of a buffer to learn that all of it has come, and memcpy() has no order.
 */
static void copy_end_last(u8 *to, const u8 *from, u32 size)
{
	u32 end = size >= sizeof(u64) ? sizeof(u64) : 1;

	memcpy(to, from, size - end);
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (end == 1)
		to[size - 1] = from[size - 1];
	else
		memcpy(to + size - end, from + size - end, sizeof(u64));
}

/* One of @to and @from is NULL, and stands for the pieces. */
static bool copy_pieces(struct ibv_pd *pd, const struct ibv_sge *pieces, u32 count, u32 offset,
			u8 *to, const u8 *from, u32 size)
{
	pthread_rwlock_t *lock = lock_regions(pd);
	u32 done = 0;

	for (u32 i = 0; i < count && done < size; i++) {
		u32 part;
		u8 *memory;

		if (offset >= pieces[i].length) {
			offset -= pieces[i].length;
			continue;
		}
		memory = hwcnt_resolve(pd, &pieces[i], from ? IBV_ACCESS_LOCAL_WRITE : 0);
		if (!memory)
			break;
		part = MIN(pieces[i].length - offset, size - done);
		if (from)
			copy_end_last(memory + offset, from + done, part);
		else if (to)
			memcpy(to + done, memory + offset, part);
		done += part;
		offset = 0;
	}
	pthread_rwlock_unlock(lock);
	return done == size;
}

bool gather(struct ibv_pd *pd, const struct request *request, u32 offset, u8 *to, u32 size)
{
	if (!(request->flags & IBV_SEND_INLINE))
		return copy_pieces(pd, request->pieces, request->count, offset, to, NULL, size);
	memcpy(to, (const u8 *)request->pieces + offset, size);
	return true;
}

bool scatter(struct ibv_pd *pd, const struct ibv_sge *pieces, u32 count, u32 offset, const u8 *from,
	     u32 size)
{
	return copy_pieces(pd, pieces, count, offset, NULL, from, size);
}

/* A request for no bytes need name no region. */
bool remote_allows(struct ibv_pd *pd, const struct ibv_sge *range, int access)
{
	pthread_rwlock_t *lock = lock_regions(pd);
	bool allows = !range->length || hwcnt_resolve(pd, range, access);

	pthread_rwlock_unlock(lock);
	return allows;
}

bool remote_write(struct ibv_pd *pd, const struct ibv_sge *range, const u8 *from)
{
	pthread_rwlock_t *lock = lock_regions(pd);
	u8 *to = range->length ? hwcnt_resolve(pd, range, IBV_ACCESS_REMOTE_WRITE) : NULL;

	if (to)
		copy_end_last(to, from, range->length);
	pthread_rwlock_unlock(lock);
	return to || !range->length;
}

bool remote_read(struct ibv_pd *pd, const struct ibv_sge *range, u8 *to)
{
	pthread_rwlock_t *lock = lock_regions(pd);
	const u8 *from = range->length ? hwcnt_resolve(pd, range, IBV_ACCESS_REMOTE_READ) : NULL;

	if (from)
		memcpy(to, from, range->length);
	pthread_rwlock_unlock(lock);
	return from || !range->length;
}

/* With the CPU's own atomics, since processes may have registered the same shared memory. */
bool remote_atomic(struct ibv_pd *pd, const struct hwcnt_headers *request, u64 *original)
{
	const struct ibv_sge range = { request->address, ATOMIC_SIZE, request->rkey };
	pthread_rwlock_t *lock = lock_regions(pd);
	u64 *word = hwcnt_resolve(pd, &range, IBV_ACCESS_REMOTE_ATOMIC);
	/* A region's IOVA may be aligned where its memory is not. */
	bool is_allowed = word && !((uintptr_t)word % ATOMIC_SIZE);

	if (is_allowed && request->opcode == HWCNT_OPCODE_RC_FETCH_ADD) {
		*original = __atomic_fetch_add(word, request->swap_or_add, __ATOMIC_SEQ_CST);
	} else if (is_allowed) {
		*original = request->compare;
		__atomic_compare_exchange_n(word, original, request->swap_or_add, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	}
	pthread_rwlock_unlock(lock);
	return is_allowed;
}
