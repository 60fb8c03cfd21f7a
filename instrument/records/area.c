// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "area.h"

/* A multiple of every page size. */
#define ALIGNMENT 65536
#define HEADER_SIZE ((sizeof(struct area_header) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT)
#define WORDS (POOL_RECORDS / 64)

_Static_assert((CHUNK_RECORDS * CACHE_LINE) % ALIGNMENT == 0, "a chunk is whole pages");

static const size_t record_sizes[POOLS] = {
	[POOL_PROCESSES] = sizeof(struct process_record),
	[POOL_CQS] = sizeof(struct cq_record),
	[POOL_QPS] = sizeof(struct qp_record),
};

static size_t pool_offset(enum pool pool)
{
	size_t offset = HEADER_SIZE;

	if (pool > POOL_PROCESSES)
		offset += POOL_RECORDS * record_sizes[POOL_PROCESSES];
	if (pool > POOL_CQS)
		offset += POOL_RECORDS * record_sizes[POOL_CQS];
	return offset;
}

off_t area_file_size(void)
{
	return (off_t)(pool_offset(POOL_QPS) + POOL_RECORDS * record_sizes[POOL_QPS]);
}

/* No descriptor stays open, since the program would see it and might close it. */
static void *map_part(const struct area *area, size_t offset, size_t size)
{
	int fd = area->open_file();
	void *part;

	if (fd < 0)
		return NULL;
	part = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
	close(fd);
	return part == MAP_FAILED ? NULL : part;
}

bool area_map(struct area *area, int (*open_file)(void))
{
	*area = (struct area){ .open_file = open_file };
	area->header = map_part(area, 0, HEADER_SIZE);
	return area->header;
}

void area_unmap(struct area *area)
{
	for (enum pool pool = 0; pool < POOLS; pool++)
		for (size_t i = 0; i < POOL_RECORDS / CHUNK_RECORDS; i++)
			if (area->chunks[pool][i])
				munmap(area->chunks[pool][i], CHUNK_RECORDS * record_sizes[pool]);
	munmap(area->header, HEADER_SIZE);
}

void *area_get(struct area *area, enum pool pool, uint32_t index)
{
	size_t chunk_size = CHUNK_RECORDS * record_sizes[pool];
	size_t number = index / CHUNK_RECORDS;
	char **chunk;

	if (index >= POOL_RECORDS)
		return NULL;
	chunk = &area->chunks[pool][number];
	if (!*chunk)
		*chunk = map_part(area, pool_offset(pool) + number * chunk_size, chunk_size);
	return *chunk ? *chunk + index % CHUNK_RECORDS * record_sizes[pool] : NULL;
}

uint32_t area_next_taken(const struct area *area, enum pool pool, uint32_t index)
{
	for (; index < POOL_RECORDS; index = (index / 64 + 1) * 64) {
		const uint64_t *word = &area->header->taken[pool][index / 64];
		uint64_t bits = __atomic_load_n(word, __ATOMIC_ACQUIRE) >> index % 64;

		if (bits)
			return index + __builtin_ctzll(bits);
	}
	return NO_RECORD;
}

static uint32_t take_bit(uint64_t *words)
{
	for (uint32_t i = 0; i < WORDS; i++) {
		uint64_t bits = __atomic_load_n(&words[i], __ATOMIC_RELAXED);

		while (bits != UINT64_MAX) {
			unsigned int lowest = __builtin_ctzll(~bits);
			uint64_t bit = UINT64_C(1) << lowest;

			bits = __atomic_fetch_or(&words[i], bit, __ATOMIC_ACQUIRE);
			if (!(bits & bit))
				return i * 64 + lowest;
		}
	}
	return NO_RECORD;
}

void *area_take(struct area *area, enum pool pool, uint32_t *index)
{
	void *record;

	*index = take_bit(area->header->taken[pool]);
	record = area_get(area, pool, *index);
	if (record)
		return memset(record, 0, record_sizes[pool]);
	if (*index != NO_RECORD)
		area_free(area, pool, *index);
	*index = NO_RECORD;
	__atomic_fetch_add(&area->header->refused[pool], 1, __ATOMIC_RELAXED);
	return NULL;
}

void area_free(struct area *area, enum pool pool, uint32_t index)
{
	struct record_head *head = area_get(area, pool, index);

	if (head)
		record_set_state(head, RECORD_FREE);
	__atomic_fetch_and(&area->header->taken[pool][index / 64], ~(UINT64_C(1) << index % 64),
			   __ATOMIC_RELEASE);
}

static struct flock lock_of_process(uint32_t index)
{
	return (struct flock){ .l_type = F_WRLCK, .l_start = index, .l_len = 1 };
}

/*
 * The lock lasts as long as the open file, which a mapping keeps open with no descriptor. Unlike a
 * PID, it is not reused, and means the same in every namespace.
 */
bool area_hold_process(struct area *area, uint32_t index)
{
	struct flock lock = lock_of_process(index);
	void *page = MAP_FAILED;
	int fd = area->open_file();

	if (fd < 0)
		return false;
	if (!fcntl(fd, F_OFD_SETLK, &lock))
		page = mmap(NULL, 1, PROT_NONE, MAP_SHARED, fd, 0);
	close(fd);
	return page != MAP_FAILED && !madvise(page, 1, MADV_DONTFORK);
}

bool area_is_process_alive(int fd, uint32_t index)
{
	struct flock lock = lock_of_process(index);

	return fcntl(fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}
