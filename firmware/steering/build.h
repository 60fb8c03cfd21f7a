/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes a small tree from its rules at once, and takes trees apart. */
#ifndef FW_BUILD_H
#define FW_BUILD_H

#include "leaf.h"
#include "split.h"

/* How deep forks nest in branches; a rest adds no depth. It bounds the stack that is used. */
#define FW_MAX_DEPTH 6
/* The most rules in a subtree that one command builds, which takes under a millisecond. */
#define FW_BUILD_RULES 288
/* A fork that was made from fewer rules is built again when it has FW_SAMPLE. */
#define FW_FAIR_SAMPLE (FW_SAMPLE * 3 / 4)
/* A scale is the final number of rules for each one present now, in 16ths. So this is 1. */
#define FW_UNIT_SCALE 16

/* Room to build in, under the device's mutex. */
struct fw_build_scratch {
	struct fw_rule *rules[FW_BUILD_RULES];
	unsigned long *places[FW_BUILD_RULES]; /* the branch or rest that each rule goes to */
	struct fw_leaf_scratch leaf;
	struct fw_split_scratch split;
	u32 effort; /* the rules put in new forks. A rebuild step stops once this is not 0 */
};

/* From the first @count of the rules in @scratch, below @depth forks. Returns 0 without memory. */
unsigned long fw_build(struct fw_build_scratch *scratch, u32 count, u32 depth, u32 scale);
/* Appends a tree's rules to @rules, and returns their new count. */
u32 fw_list_rules(unsigned long link, struct fw_rule **rules, u32 count);
/* Frees the forks and leaves. It does not touch the rules, and so needs no lock. */
void fw_free_tree(unsigned long link);
/* The same after a grace period. */
void fw_retire_tree(struct fw_reclaim *reclaim, unsigned long link);

#endif
