// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "fork.h"

/* With room to grow by half, few buckets run out of tags. */
#define KEYS_PER_BUCKET 3
/* More would take over a millisecond to clear. */
#define MAX_BUCKETS (1 << 15)

struct fw_fork *fw_fork_create(const struct fw_split *split)
{
	struct fw_fork *fork;
	u32 buckets = 1;

	while (buckets < MAX_BUCKETS && buckets * KEYS_PER_BUCKET < split->keys)
		buckets *= 2;
	fork = fw_alloc(
		fw_max(sizeof(*fork) + buckets * sizeof(struct fw_bucket), FW_ALIGNED_SIZE));
	if (!fork)
		return NULL;
	for (u32 i = 0; i < FW_FAST_WORDS; i++) {
		fork->masks[i] = split->masks[i];
		fork->words[i] = split->words[i];
		fork->seeds[i] = fw_random();
	}
	fork->rest_rank = FW_ANY_RANK;
	fork->offset_mask = (buckets - 1) * sizeof(struct fw_bucket);
	return fork;
}

bool fw_fork_covers(const struct fw_fork *fork, const struct fw_rule *rule, u64 *hash)
{
	struct fw_term first = fw_rule_term(rule, fork->words[0]);
	struct fw_term second = fw_rule_term(rule, fork->words[1]);

	*hash = fw_fork_hash(fork, first.value, second.value);
	return !((fork->masks[0] & ~first.mask) | (fork->masks[1] & ~second.mask));
}

unsigned long *fw_fork_claim(struct fw_fork *fork, u64 hash)
{
	struct fw_bucket *bucket = fw_fork_bucket(fork, hash);
	u64 vacant = ~bucket->tags & FW_EACH_TAG(0x80);
	u32 branch = fw_bucket_find(bucket, hash);

	if (branch == FW_TAGGED_BRANCHES && vacant && !bucket->branches[branch]) {
		branch = __builtin_ctzll(vacant) / 8;
		hwcnt_store_release(&bucket->tags, bucket->tags | (u64)fw_hash_tag(hash)
									  << 8 * branch);
	}
	return &bucket->branches[branch];
}

void fw_fork_release_tag(struct fw_fork *fork, u64 hash)
{
	struct fw_bucket *bucket = fw_fork_bucket(fork, hash);
	u32 branch = fw_bucket_find(bucket, hash);

	if (!bucket->branches[branch])
		hwcnt_store_release(&bucket->tags, bucket->tags & ~(0xffull << 8 * branch));
}
