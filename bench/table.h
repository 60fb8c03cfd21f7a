/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A firmware that holds the workload's rules, and frames for it. */
#ifndef TABLE_H
#define TABLE_H

#include "bare.h"
#include "ruleset.h"

#define TABLE_FRAMES 262144

struct table {
	struct bare bare;
	struct bare_set set;
	uint8_t *frames;
	u32 burst;
	struct bare_set *sets; /* these three only if it is from a rule set */
	u32 flows;
	double insertion_ns;
	struct {
		_Alignas(128) u64 played;
	} lanes[BARE_LANES];
};

/* Leaves it as the current bare firmware. */
struct table *table_create(u32 rules, u32 masks);
/* With a counter set for each rule. @flags are those of its flows. */
struct table *table_from_ruleset(const struct ruleset *set, u8 flags);
/* The flows that a set becomes, for the caller to free. Adds their number to @count. */
struct hwcnt_rule *table_flows(const struct ruleset *set, u32 *count);
u64 table_packets(struct table *table, u32 rule);
void table_free(struct table *table);
/* Fails unless every frame that was played was counted once. */
void table_destroy(struct table *table);
struct hwcnt_rule table_rule(u32 number, u32 masks);
/* Returns the CPU time that a frame took. @count is a multiple of the burst. */
double table_play(struct table *table, u32 lane, size_t count);

#endif
