/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Chooses the bits that a new fork hashes. It knows nothing of fields or prefixes. */
#ifndef FW_SPLIT_H
#define FW_SPLIT_H

#include "fork.h"

#define FW_SAMPLE 256
#define FW_SAMPLE_WORDS (FW_SAMPLE / 64)
#define FW_SPLIT_BITS (FW_FAST_WORDS * 64)

/* A bit for each rule of the sample. */
struct fw_subset {
	u64 words[FW_SAMPLE_WORDS];
};

struct fw_split_scratch {
	u64 values[FW_SAMPLE][FW_FAST_WORDS];
	struct fw_subset masking[FW_SPLIT_BITS]; /* the rules whose mask has each bit */
	u16 bounds[FW_SPLIT_BITS]; /* at most so many covered rules mask each bit */
	u16 tally[4 * FW_SAMPLE];
	u16 used[FW_SAMPLE + 1];
	u16 marks[4 * FW_SAMPLE]; /* more bits of the hash of the key that a tally counts */
};

/*
 * @rules are a sample of the @expected rules that the fork will hold. At most FW_SAMPLE are used.
 * Returns false if hashing would be no better than a list of leaves.
 */
bool fw_choose_split(struct fw_split_scratch *scratch, struct fw_rule *const *rules, u32 count,
		     u32 expected, struct fw_split *split);

#endif
