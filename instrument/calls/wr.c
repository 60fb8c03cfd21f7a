// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ibv_wr_*() calls of an extended QP, which has a table of its own. */
#include <dlfcn.h>
#include <string.h>

#include "drivers.h"
#include "hooks.h"

#define FIRST_CALL offsetof(struct ibv_qp_ex, wr_atomic_cmp_swp)
#define CALLS (sizeof(struct wr_calls) / sizeof(void *))
#define ATOMIC_LENGTH 8

_Static_assert(FIRST_CALL + offsetof(struct wr_calls, abort) ==
		       offsetof(struct ibv_qp_ex, wr_abort),
	       "the order of struct ibv_qp_ex");

/* After ibv_wr_start(), which has adopted an inherited QP. */
static struct tracked_qp *started(const struct ibv_qp_ex *ex)
{
	return map_get(key_of(ex));
}

static struct tracked_qp *add(const struct ibv_qp_ex *ex, enum operation operation, uint32_t length)
{
	struct tracked_qp *qp = started(ex);

	qp->building = stage_send(qp, ex->wr_id, ex->wr_flags, operation);
	if (qp->building)
		qp->building->length = length;
	return qp;
}

/* A second call is for a request that a vendor's own call has begun. */
static void add_length(struct tracked_qp *qp, size_t length)
{
	if (qp->building && qp->building->operation != OPERATION_ATOMIC)
		qp->building->length += length;
	qp->building = NULL;
}

static void hook_compare_swap(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address,
			      uint64_t compare, uint64_t swap)
{
	add(ex, OPERATION_ATOMIC, ATOMIC_LENGTH)->wr.compare_swap(ex, rkey, address, compare, swap);
}

static void hook_fetch_add(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address, uint64_t value)
{
	add(ex, OPERATION_ATOMIC, ATOMIC_LENGTH)->wr.fetch_add(ex, rkey, address, value);
}

static void hook_atomic_write(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address,
			      const void *data)
{
	add(ex, OPERATION_ATOMIC, ATOMIC_LENGTH)->wr.atomic_write(ex, rkey, address, data);
}

static void hook_bind_mw(struct ibv_qp_ex *ex, struct ibv_mw *mw, uint32_t rkey,
			 const struct ibv_mw_bind_info *info)
{
	add(ex, OPERATION_OTHER, 0)->wr.bind_mw(ex, mw, rkey, info);
}

static void hook_local_invalidate(struct ibv_qp_ex *ex, uint32_t rkey)
{
	add(ex, OPERATION_OTHER, 0)->wr.local_invalidate(ex, rkey);
}

static void hook_flush(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address, size_t length,
		       uint8_t type, uint8_t level)
{
	add(ex, OPERATION_OTHER, 0)->wr.flush(ex, rkey, address, length, type, level);
}

static void hook_read(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address)
{
	add(ex, OPERATION_READ, 0)->wr.read(ex, rkey, address);
}

static void hook_write(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address)
{
	add(ex, OPERATION_WRITE, 0)->wr.write(ex, rkey, address);
}

static void hook_write_immediate(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address, __be32 data)
{
	add(ex, OPERATION_WRITE, 0)->wr.write_immediate(ex, rkey, address, data);
}

static void hook_send(struct ibv_qp_ex *ex)
{
	add(ex, OPERATION_SEND, 0)->wr.send(ex);
}

static void hook_send_immediate(struct ibv_qp_ex *ex, __be32 data)
{
	add(ex, OPERATION_SEND, 0)->wr.send_immediate(ex, data);
}

static void hook_send_invalidate(struct ibv_qp_ex *ex, uint32_t rkey)
{
	add(ex, OPERATION_SEND, 0)->wr.send_invalidate(ex, rkey);
}

static void hook_send_tso(struct ibv_qp_ex *ex, void *header, uint16_t size, uint16_t mss)
{
	add(ex, OPERATION_SEND, size)->wr.send_tso(ex, header, size, mss);
}

static void hook_set_inline(struct ibv_qp_ex *ex, void *data, size_t length)
{
	struct tracked_qp *qp = started(ex);

	add_length(qp, length);
	qp->wr.set_inline(ex, data, length);
}

static void hook_set_inline_list(struct ibv_qp_ex *ex, size_t count,
				 const struct ibv_data_buf *list)
{
	struct tracked_qp *qp = started(ex);
	size_t length = 0;

	for (size_t i = 0; i < count; i++)
		length += list[i].length;
	add_length(qp, length);
	qp->wr.set_inline_list(ex, count, list);
}

static void hook_set_sge(struct ibv_qp_ex *ex, uint32_t lkey, uint64_t address, uint32_t length)
{
	struct tracked_qp *qp = started(ex);

	add_length(qp, length);
	qp->wr.set_sge(ex, lkey, address, length);
}

static void hook_set_sge_list(struct ibv_qp_ex *ex, size_t count, const struct ibv_sge *list)
{
	struct tracked_qp *qp = started(ex);

	add_length(qp, sum_lengths(qp, list, count));
	qp->wr.set_sge_list(ex, count, list);
}

static int hook_complete(struct ibv_qp_ex *ex);

static bool are_in_one_object(const void *a, const void *b)
{
	Dl_info first, second;

	return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

/*
 * Without our hook the batch would never end. But a later copy of this code also replaces the
 * pointer, and calls ours. Its hook lies in another object than the call that ours passes on to.
 */
static void check_wr_complete(struct tracked_qp *qp, struct ibv_qp_ex *ex)
{
	if (ex->wr_complete != hook_complete &&
	    replaces_wr_complete(qp->context->table.driver_id) &&
	    are_in_one_object(ex->wr_complete, qp->wr.complete))
		rehook_wr_complete(qp);
	RECORD_SET(qp->known_wr_complete, (void *)ex->wr_complete);
}

static void hook_start(struct ibv_qp_ex *ex)
{
	struct tracked_qp *qp = map_get(key_of(ex));

	if (is_inherited(&qp->generation))
		adopt_qp(qp);
	begin_batch(qp);
	qp->building = NULL;
	qp->wr.start(ex);
	if (ex->wr_complete != qp->known_wr_complete)
		check_wr_complete(qp, ex);
}

static int hook_complete(struct ibv_qp_ex *ex)
{
	struct tracked_qp *qp = started(ex);
	struct queue *queue = &qp->send;
	uint64_t start = queue_head(queue);
	int error;

	queue_publish(queue);
	error = qp->wr.complete(ex);
	if (error) {
		queue_withdraw(queue, start);
		note_refusal(qp, queue, error);
	} else if (qp->has_lost_request) {
		mark_gap(qp->record, GAP_LOST_REQUESTS);
	}
	queue_note_depth(queue);
	lock_release(&queue->posting);
	return error;
}

static void hook_abort(struct ibv_qp_ex *ex)
{
	struct tracked_qp *qp = started(ex);

	qp->wr.abort(ex);
	queue_withdraw(&qp->send, queue_head(&qp->send));
	lock_release(&qp->send.posting);
}

static const struct wr_calls hooks = {
	.compare_swap = hook_compare_swap,
	.fetch_add = hook_fetch_add,
	.bind_mw = hook_bind_mw,
	.local_invalidate = hook_local_invalidate,
	.read = hook_read,
	.write = hook_write,
	.write_immediate = hook_write_immediate,
	.send = hook_send,
	.send_immediate = hook_send_immediate,
	.send_invalidate = hook_send_invalidate,
	.send_tso = hook_send_tso,
	.set_inline = hook_set_inline,
	.set_inline_list = hook_set_inline_list,
	.set_sge = hook_set_sge,
	.set_sge_list = hook_set_sge_list,
	.start = hook_start,
	.complete = hook_complete,
	.abort = hook_abort,
	.atomic_write = hook_atomic_write,
	.flush = hook_flush,
};

/* Only a provider that has ibv_create_qp_ex() gives each QP the room of an extended one. */
bool read_wr_calls(const struct tracked_context *context, struct ibv_qp *ibv,
		   struct wr_calls *found)
{
	if (!context->has_extended_qps)
		return false;
	memcpy(found, (char *)ibv + FIRST_CALL, sizeof(*found));
	if (!found->complete || !is_code(found->start))
		return false;
	/* In an older release, the library's own flags lie here. */
	if (!is_code(found->atomic_write))
		found->atomic_write = NULL;
	if (!is_code(found->flush))
		found->flush = NULL;
	return true;
}

void hook_wr_calls(struct tracked_qp *qp, const struct wr_calls *found)
{
	void *real[CALLS], *replacements[CALLS];
	void **table = (void **)((char *)qp->ibv + FIRST_CALL);

	qp->wr = *found;
	memcpy(real, found, sizeof(real));
	memcpy(replacements, &hooks, sizeof(replacements));
	for (size_t i = 0; i < CALLS; i++)
		if (real[i] && replacements[i])
			table[i] = replacements[i];
}

void rehook_wr_complete(struct tracked_qp *qp)
{
	struct ibv_qp_ex *ex = (struct ibv_qp_ex *)qp->ibv;

	qp->wr.complete = ex->wr_complete;
	ex->wr_complete = hook_complete;
}
