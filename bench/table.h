/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A firmware that holds the workload's rules, and frames for it. */
#ifndef TABLE_H
#define TABLE_H

#include "bare.h"
#include "workload.h"

#define TABLE_FRAMES 262144

struct table {
	struct bare bare;
	struct bare_set set;
	uint8_t *frames;
	u32 burst;
	struct {
		_Alignas(128) u64 played;
	} lanes[BARE_LANES];
};

/* Leaves it as the current bare firmware. */
struct table *table_create(u32 rules, u32 masks);
/* Fails unless every frame that was played was counted once. */
void table_destroy(struct table *table);
struct hwcnt_cmd_create_rule table_rule(u32 number, u32 masks);
/* Returns the nanoseconds that a frame took. @count is a multiple of the burst. */
double table_play(struct table *table, u32 lane, size_t count);

#endif
