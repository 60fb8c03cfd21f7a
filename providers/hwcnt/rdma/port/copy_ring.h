/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The copies that one process makes of its packets, in both directions, while the run has
 * observers. Its slot has the tail, and the run has each observer's position, so nobody holds a
 * lock that could stop another process.
 */
#ifndef ROCE_COPY_RING_H
#define ROCE_COPY_RING_H

#include "ring.h"

#define COPY_RING_SIZE (1u << 20)

struct copy_record {
	u64 number; /* among those of the whole run */
	u32 length;
	u8 direction; /* enum hwcnt_direction */
	u8 has_icrc;
	u8 is_dropped; /* an observer sets this */
	u8 frame[] __attribute__((aligned(8)));
};

#define COPY_RECORD_SIZE(length) roundup(sizeof(struct copy_record) + (length), RUN_CACHE_LINE)
#define COPY_MAX_RECORD COPY_RECORD_SIZE(RING_MAX_FRAME)

struct copy_ring {
	u32 is_waiting; /* the process sleeps on an observer's position, which is a futex */
	/* A record that starts before the end lies in one piece, and may reach beyond it. */
	u8 records[COPY_RING_SIZE + COPY_MAX_RECORD] __attribute__((aligned(RUN_CACHE_LINE)));
};

static inline struct copy_record *copy_record_at(struct copy_ring *ring, u64 position)
{
	return (struct copy_record *)(ring->records +
				      (position & (COPY_RING_SIZE - RUN_CACHE_LINE)));
}

static inline u32 observer_byte(u32 number)
{
	return RUN_SLOTS + number;
}

/* Ends an observer's time of being active, if it still has the odd @state. Returns whether so. */
static inline bool observer_deactivate(struct run *run, u32 number, u32 state)
{
	if (!__atomic_compare_exchange_n(&run->observers.states[number], &state, state + 1, false,
					 __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		return false;
	__atomic_sub_fetch(&run->observers.active, 1, __ATOMIC_SEQ_CST);
	return true;
}

#endif
