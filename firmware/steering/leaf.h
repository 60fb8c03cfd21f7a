/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A leaf holds up to 64 rules by rank, and filters them by a few bytes of the key. For each half of
 * such a byte, a table gives a bitmap of the rules that allow its value. The AND of those is the
 * candidates, which still have to be compared. This takes the rules that no hash separates.
 *
 * A leaf is replaced whole in order to add a rule, and loses one in place.
 */
#ifndef FW_LEAF_H
#define FW_LEAF_H

#include "core/reclaim.h"
#include "link.h"
#include "rule.h"

#define FW_LEAF_RULES 64
#define FW_SMALL_LEAF_RULES 8
/* Fixed, since a loop of another length for each leaf would cost a mispredicted branch. */
#define FW_SMALL_LEAF_BYTES 3
#define FW_LARGE_LEAF_BYTES 5
#define FW_NIBBLE_VALUES 16

struct fw_leaf {
	u64 present; /* a bit for each of @rules that has not been removed */
	u8 bytes[FW_LARGE_LEAF_BYTES]; /* offsets in the key */
	u8 count;
	u8 width; /* the bytes of a bitmap */
	u8 chosen_among; /* the count for which @bytes were chosen */
	struct fw_rule *rules[];
	/* The tables follow, and then what it takes to retire the leaf. */
};

static fw_inline u8 *fw_leaf_tables(const struct fw_leaf *leaf)
{
	return (u8 *)&leaf->rules[leaf->count];
}

/* A bitmap is loaded as 64 bits. The AND with @present clears those of the following bitmaps. */
static fw_inline u64 fw_leaf_filter(const struct fw_leaf *leaf, const union hwcnt_frame_key *key,
				    u32 bytes, size_t width)
{
	u64 candidates = hwcnt_load(&leaf->present);
	const u8 *table = fw_leaf_tables(leaf);

#pragma GCC unroll 8
	for (u32 i = 0; i < bytes; i++) {
		size_t byte = ((const u8 *)key)[leaf->bytes[i]];

		candidates &= fw_le64(table + byte % FW_NIBBLE_VALUES * width) &
			      fw_le64(table + (FW_NIBBLE_VALUES + byte / FW_NIBBLE_VALUES) * width);
		table += 2 * width * FW_NIBBLE_VALUES;
	}
	return candidates;
}

static fw_inline u64 fw_leaf_candidates(const struct fw_leaf *leaf, enum fw_link_kind kind,
					const union hwcnt_frame_key *key)
{
	if (kind == FW_LINK_SMALL_LEAF)
		return fw_leaf_filter(leaf, key, FW_SMALL_LEAF_BYTES, 1);
	return fw_leaf_filter(leaf, key, FW_LARGE_LEAF_BYTES, leaf->width);
}

/* The frames that a choice of bytes is tried on, and the words of the key that it is made from. */
#define FW_PROBES 32
#define FW_PROBED_WORDS 6

/* Room to choose in, which is too large for the kernel's stack. */
struct fw_leaf_scratch {
	u64 random;
	struct fw_term terms[FW_LEAF_RULES];
	u64 probes[FW_PROBES];
	u64 passes[FW_PROBED_WORDS * sizeof(u64)][FW_PROBES];
	u8 offsets[FW_PROBED_WORDS * sizeof(u64)];
	u64 table[2 * FW_NIBBLE_VALUES];
	struct fw_rule *rules[FW_LEAF_RULES];
};

/* These two return a link, or 0 without memory. There are 2 to 64 @rules. */
unsigned long fw_leaf_create(struct fw_leaf_scratch *scratch, struct fw_rule *const *rules,
			     u32 count);
/* A copy of a leaf that is not full, with @rule too. */
unsigned long fw_leaf_copy_with(struct fw_leaf_scratch *scratch, const struct fw_leaf *leaf,
				struct fw_rule *rule);
/* Returns how many there are. */
u32 fw_leaf_list(const struct fw_leaf *leaf, struct fw_rule **rules);
/* Where the leaf has a duplicate of @rule, whose values are in @key, or NULL. */
struct fw_rule **fw_leaf_find(unsigned long link, const struct fw_rule *rule,
			      const union hwcnt_frame_key *key);
/* Frees the leaf after a grace period. */
void fw_leaf_retire(struct fw_reclaim *reclaim, struct fw_leaf *leaf);

#endif
