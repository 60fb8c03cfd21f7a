/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The order and the pace of a port's packets. */
#ifndef HWCNT_PROBER_SCHEDULE_H
#define HWCNT_PROBER_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_IN_BATCH 25

/* Batches that never add up to more than the rate in any second. */
struct pace {
	uint32_t batch;
	uint64_t interval_ns; /* from the start of one to that of the next, at the least */
};

struct pace pace_of(uint32_t packets_per_second);

/* The probes of one kind in one burst. */
struct stream {
	uint32_t planned;
	uint32_t taken;
};

/*
 * Goes round the streams as many times as the longest has probes, and takes from each when it is
 * behind its share. So all have sent the same part of their plan, whenever the sending stops.
 */
struct schedule {
	struct stream *streams;
	size_t count;
	uint32_t cycles;
	uint32_t cycle;
	size_t position;
};

void schedule_start(struct schedule *schedule, struct stream *streams, size_t count);
/* Gives the index of the stream whose turn it is, or false when all is taken. */
bool schedule_take(struct schedule *schedule, size_t *index);

#endif
