/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds the rules that match a key. Rules with one mask form a group, which is one hash table.
 * Lookups take no lock: a rule never moves within a table, and a table is replaced whole.
 */
#ifndef FW_CLASSIFIER_H
#define FW_CLASSIFIER_H

#include "rule.h"

#define FW_BUCKET_SLOTS 7
#define FW_OVERFLOW_SHIFT (8 * FW_BUCKET_SLOTS)
#define FW_EACH_TAG(byte) (0x0001010101010101ull * (byte))

/* One cache line, which is all that a miss usually reads. */
struct fw_bucket {
	/*
	 * A byte for each slot: 0 if vacant, else 0x80 and seven bits of the hash. The top byte
	 * counts the chains that found this bucket full and lie further on.
	 */
	u64 tags;
	struct fw_rule *chains[FW_BUCKET_SLOTS];
};

struct fw_table {
	struct fw_bucket *buckets;
	u64 bucket_mask;
	struct fw_retired retired;
};

struct fw_mask_word {
	u64 mask;
	u64 multiplier; /* secret, so that nobody can choose frames that collide */
	u64 index;
};

struct fw_group {
	struct fw_retired retired;
	struct fw_classifier *classifier;
	u32 chains;

	u32 word_count;
	struct fw_group *next;
	struct fw_table *table;
	u64 seeds[2];
	struct fw_mask_word words[];
};

/* Empty when zeroed. */
struct fw_classifier {
	struct fw_group *groups;
	u32 group_count;
};

/* The length of fw_rule.value under @mask. */
u32 fw_masked_words(const union hwcnt_key *mask);

/* Both need the device's mutex. A removed rule stays in use for a grace period. */
int fw_classifier_add(struct hwcnt_fw *fw, struct fw_classifier *classifier, struct fw_rule *rule,
		      const union hwcnt_key *value, const union hwcnt_key *mask);
void fw_classifier_remove(struct hwcnt_fw *fw, struct fw_rule *rule);

#define fw_for_each_group(group, classifier)                            \
	for ((group) = fw_load_acquire(&(classifier)->groups); (group); \
	     (group) = fw_load_acquire(&(group)->next))

static inline u64 fw_hash_finish(const struct fw_group *group, unsigned __int128 sum)
{
	return fw_mix((u64)sum ^ group->seeds[0], (u64)(sum >> 64) ^ group->seeds[1]);
}

static inline u8 fw_hash_tag(u64 hash)
{
	return hash >> 57 | 0x80;
}

/* Sets the top bit of each byte that equals @tag, and perhaps of a few more. */
static inline u64 fw_find_tags(u64 tags, u8 tag)
{
	u64 difference = tags ^ FW_EACH_TAG(tag);

	return (difference - FW_EACH_TAG(1)) & ~difference & FW_EACH_TAG(0x80);
}

static fw_inline bool fw_rule_matches(const struct fw_group *group, const struct fw_rule *rule,
				      const union hwcnt_key *key)
{
	u64 difference = 0;

	for (u32 i = 0; i < group->word_count; i++)
		difference |=
			(key->words[group->words[i].index] & group->words[i].mask) ^ rule->value[i];
	return !difference;
}

/* Returns the first of the chain of rules that match, or NULL. */
static fw_inline struct fw_rule *fw_group_lookup(const struct fw_group *group,
						 const union hwcnt_key *key)
{
	const struct fw_table *table = fw_load_acquire(&group->table);
	unsigned __int128 sum = 0;
	u64 hash;

	for (u32 i = 0; i < group->word_count; i++) {
		const struct fw_mask_word *word = &group->words[i];

		sum += (unsigned __int128)(key->words[word->index] & word->mask) * word->multiplier;
	}
	hash = fw_hash_finish(group, sum);

	for (u64 step = 0; step <= table->bucket_mask; step++) {
		const struct fw_bucket *bucket =
			&table->buckets[(hash + step) & table->bucket_mask];
		u64 tags = fw_load_acquire(&bucket->tags);

		for (u64 found = fw_find_tags(tags, fw_hash_tag(hash)); found; found &= found - 1) {
			struct fw_rule *rule =
				fw_load_acquire(&bucket->chains[__builtin_ctzll(found) / 8]);

			if (rule && fw_rule_matches(group, rule, key))
				return rule;
		}
		if (fw_likely(!(tags >> FW_OVERFLOW_SHIFT)))
			break;
	}
	return NULL;
}

#endif
