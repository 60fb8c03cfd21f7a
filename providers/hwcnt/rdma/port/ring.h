/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The frames from one process to one other. Each side writes only its own positions, so neither
 * can leave a lock held or a record half published. Positions count bytes, and never wrap.
 */
#ifndef ROCE_RING_H
#define ROCE_RING_H

#include <sys/param.h>

#include "roce_port.h"

#define RING_SIZE ((u64)512 << 10)
#define RING_MAX_FRAME ROCE_MAX_FRAME

struct ring_record {
	u32 length;
	u32 flags; /* enum frame_flag */
	u8 frame[];
};

#define RING_RECORD_SIZE(length) roundup(sizeof(struct ring_record) + (length), RUN_CACHE_LINE)
#define RING_MAX_RECORD RING_RECORD_SIZE(RING_MAX_FRAME)

/* A new one is all zeros. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): writers keep to their own cache lines
struct ring {
	/* The sender's. */
	u64 tail;
	u64 start; /* no record lies before this. It lets a ring that is empty begin a new lap */

	/* The receiver's. It has acted on every record before this, and has sent the answers. */
	u64 head __attribute__((aligned(RUN_CACHE_LINE)));

	/* The sender's too, but seldom written. */
	u64 wake_at __attribute__((aligned(RUN_CACHE_LINE))); /* 0, or the head that it waits for */
	u32 has_backlog;

	/* A record that starts before the end lies in one piece, and may reach beyond it. */
	u8 records[RING_SIZE + RING_MAX_RECORD] __attribute__((aligned(RUN_CACHE_LINE)));
};

static inline struct ring_record *ring_record_at(struct ring *ring, u64 position)
{
	return (struct ring_record *)(ring->records + (position & (RING_SIZE - RUN_CACHE_LINE)));
}

#endif
