/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What each rule has matched. A hit counter has a cell for each lane, so that counting shares no
 * cache line. All but fw_hit_counter_add() need the device's mutex.
 */
#ifndef FW_HIT_COUNTER_H
#define FW_HIT_COUNTER_H

#include "core/capacity.h"
#include "core/cell.h"

#define FW_BLOCK_COUNTERS 256
/* With room for destroyed rules that still await their grace period. */
#define FW_MAX_BLOCKS (FW_MAX_RULES / FW_BLOCK_COUNTERS + 64)

struct fw_hit_counter {
	struct fw_cell *cells; /* lane n's is FW_BLOCK_COUNTERS * n further on */
	u16 block;
	u16 slot;
} __attribute__((__packed__, __aligned__(4))); /* a rule has a use for the padding */

struct fw_hit_pool {
	u32 lanes;
	/* For each lane and block, so that a refresh skips the blocks that counted nothing. */
	u64 (*changes)[FW_MAX_BLOCKS];
	u32 first_vacancy; /* every block below is full */
	struct fw_block *blocks[FW_MAX_BLOCKS];
};

int fw_hit_pool_init(struct fw_hit_pool *pool, u32 lanes);
void fw_hit_pool_destroy(struct fw_hit_pool *pool);

/* A counter starts at 0. It may be freed only after a grace period. */
int fw_hit_counter_alloc(struct fw_hit_pool *pool, struct fw_hit_counter *counter);
void fw_hit_counter_free(struct fw_hit_pool *pool, struct fw_hit_counter *counter);

/* The packets and the bytes are those of the same frames. */
struct fw_traffic fw_hit_counter_read(const struct fw_hit_pool *pool,
				      const struct fw_hit_counter *counter);

/* Visits the counters of one block, unless none has counted since its last scan. */
bool fw_hit_pool_scan(struct fw_hit_pool *pool, u32 number,
		      void (*visit)(struct fw_hit_counter *counter, void *argument),
		      void *argument);

static inline struct fw_cell *fw_hit_counter_cell(const struct fw_hit_counter *counter, u32 lane)
{
	return &counter->cells[(size_t)lane * FW_BLOCK_COUNTERS];
}

static inline void fw_hit_counter_add(const struct fw_hit_pool *pool,
				      const struct fw_hit_counter *counter, u32 lane, u64 packets,
				      u64 bytes)
{
	u64 *changes = &pool->changes[lane][counter->block];

	fw_cell_add(fw_hit_counter_cell(counter, lane), packets, bytes);
	hwcnt_store_release(changes, *changes + 1);
}

#endif
