/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A fork hashes some bits of the key. Rules whose masks include all those bits lie in its
 * branches, of which a frame visits one. The others lie in one more subtree, its rest, which every
 * frame visits. So no rule is copied.
 */
#ifndef FW_FORK_H
#define FW_FORK_H

#include "core/reclaim.h"
#include "link.h"
#include "rule.h"

#define FW_TAGGED_BRANCHES 6
#define FW_EACH_TAG(byte) (0x0000010101010101ull * (byte))

/*
 * One cache line, which is all that a lookup reads. Keys that find no vacant tag share the last
 * branch. A tag is given only while that is empty, so that a rule never has to move.
 */
struct fw_bucket {
	u64 tags; /* a byte for each: 0 if vacant, else 0x80 and seven bits of the hash */
	unsigned long branches[FW_TAGGED_BRANCHES + 1];
};

struct fw_fork {
	u64 masks[FW_FAST_WORDS];
	u64 seeds[FW_FAST_WORDS]; /* secret, so that nobody can choose keys that collide */
	unsigned long rest;
	u64 rest_rank; /* no rule of the rest has a lower one */
	u32 offset_mask; /* selects a bucket's offset from a hash */
	u8 words[FW_FAST_WORDS];

	/* Off the packet path's cache line. The counts include the rest. */
	u32 rules __attribute__((__aligned__(FW_CACHE_LINE)));
	u32 sampled; /* the number of rules when it was built */
	u32 expected; /* the number that its hash table was sized for */
	struct fw_retired retired;

	struct fw_bucket buckets[] __attribute__((__aligned__(FW_CACHE_LINE)));
};

/*
 * Rules that no mask separates go in a linked list of leaves. Each node of the list is a fork with
 * empty masks: its only branch is a leaf, and its rest is the next node.
 */
static inline bool fw_fork_is_list_node(const struct fw_fork *fork)
{
	return !(fork->masks[0] | fork->masks[1]);
}

static fw_inline u64 fw_fork_hash(const struct fw_fork *fork, u64 first, u64 second)
{
	return fw_mix((first & fork->masks[0]) ^ fork->seeds[0],
		      (second & fork->masks[1]) ^ fork->seeds[1]);
}

static fw_inline u64 fw_fork_hash_key(const struct fw_fork *fork, const union hwcnt_frame_key *key)
{
	return fw_fork_hash(fork, key->words[fork->words[0]], key->words[fork->words[1]]);
}

static fw_inline struct fw_bucket *fw_fork_bucket(const struct fw_fork *fork, u64 hash)
{
	return (struct fw_bucket *)((const u8 *)fork->buckets + (hash >> 16 & fork->offset_mask));
}

static inline u32 fw_fork_buckets(const struct fw_fork *fork)
{
	return fork->offset_mask / sizeof(struct fw_bucket) + 1;
}

static fw_inline u8 fw_hash_tag(u64 hash)
{
	return hash >> 48 | 0x80;
}

/*
 * Returns the branch whose tag matches @hash, or else the shared last one. The test for a zero byte
 * can give false matches only above a true one, so the lowest match is right.
 */
static fw_inline u32 fw_bucket_find(const struct fw_bucket *bucket, u64 hash)
{
	u64 difference = hwcnt_load_acquire(&bucket->tags) ^ FW_EACH_TAG(fw_hash_tag(hash));
	u64 found = (difference - FW_EACH_TAG(1)) & ~difference & FW_EACH_TAG(0x80);

	return __builtin_ctzll(found | 1ull << 8 * FW_TAGGED_BRANCHES) / 8;
}

static fw_inline unsigned long fw_bucket_branch(const struct fw_bucket *bucket, u64 hash)
{
	return hwcnt_load_acquire(&bucket->branches[fw_bucket_find(bucket, hash)]);
}

/* What a new fork is to hash. */
struct fw_split {
	u64 masks[FW_FAST_WORDS];
	u8 words[FW_FAST_WORDS];
	u32 keys; /* an estimate of the distinct values */
};

/* Empty, or NULL without memory. */
struct fw_fork *fw_fork_create(const struct fw_split *split);
/* Whether @rule belongs in a branch. If so, sets its @hash. */
bool fw_fork_covers(const struct fw_fork *fork, const struct fw_rule *rule, u64 *hash);
/* The branch for a hash, which gets a tag if it can. */
unsigned long *fw_fork_claim(struct fw_fork *fork, u64 hash);
/* Frees the tag of the branch for @hash, if that branch is empty. */
void fw_fork_release_tag(struct fw_fork *fork, u64 hash);

#endif
