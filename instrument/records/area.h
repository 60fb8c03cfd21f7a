/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The memory file in which the processes under "hwcnt stat --verbs" keep their records. The command
 * holds it, so the records outlive a process however it ends.
 *
 * A process takes a record and closes it. The command frees closed records, and those of processes
 * that have ended. Only a CQ's record is freed by its own process. Any process can write anything
 * here, so the command trusts no index and no string.
 */
#ifndef HWCNT_RECORDS_AREA_H
#define HWCNT_RECORDS_AREA_H

#include <stddef.h>
#include <sys/types.h>

#include "records.h"

/* Names the file, as run_file_create() does. */
#define HWCNT_ENV_RECORDS "HWCNT_VERBS_RECORDS"

enum pool {
	POOL_PROCESSES,
	POOL_CQS,
	POOL_QPS,
	POOLS,
};

/* At one time, of each pool. Only the pages that are used take memory. */
#define POOL_RECORDS (1U << 18)
/* Records are mapped so many at a time, since a program may lock all that it maps. */
#define CHUNK_RECORDS 512
#define NO_RECORD UINT32_MAX

enum record_state {
	RECORD_FREE, /* or still being filled in */
	RECORD_OPEN,
	RECORD_CLOSED,
};

struct area_header {
	uint32_t clock; /* enum record_clock */
	uint64_t refused[POOLS]; /* objects that got no record */
	uint64_t taken[POOLS][POOL_RECORDS / 64];
};

/* One process's mappings of the file. Its calls are not thread-safe. */
struct area {
	struct area_header *header;
	int (*open_file)(void); /* gives a new descriptor, which the area closes */
	char *chunks[POOLS][POOL_RECORDS / CHUNK_RECORDS];
};

off_t area_file_size(void);
/* Returns false with errno set. */
bool area_map(struct area *area, int (*open_file)(void));
void area_unmap(struct area *area);

/* NULL if @index is out of range, or if the record cannot be mapped. */
void *area_get(struct area *area, enum pool pool, uint32_t index);
/* The first record from @index on that is taken, or NO_RECORD. */
uint32_t area_next_taken(const struct area *area, enum pool pool, uint32_t index);
/* The lowest free record, zeroed. Counts a refusal, and returns NULL. */
void *area_take(struct area *area, enum pool pool, uint32_t *index);
void area_free(struct area *area, enum pool pool, uint32_t index);

static inline void record_set_state(struct record_head *head, enum record_state state)
{
	__atomic_store_n(&head->state, state, __ATOMIC_RELEASE);
}

static inline enum record_state record_get_state(const struct record_head *head)
{
	return __atomic_load_n(&head->state, __ATOMIC_ACQUIRE);
}

/* Marks the process record @index as alive until the caller exits, dies or executes a program. */
bool area_hold_process(struct area *area, uint32_t index);
/* @fd is a descriptor of the file. */
bool area_is_process_alive(int fd, uint32_t index);

#endif
