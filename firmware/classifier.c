// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "classifier.h"

#define MIN_BUCKETS (FW_ALIGNED_SIZE / sizeof(struct fw_bucket))
/* Under half full, few buckets overflow. */
#define MAX_CHAINS_PER_BUCKET 3
#define MAX_BUCKETS_PER_CHAIN 4
/* A count that reaches this sticks, which only lengthens searches until the next resize. */
#define MAX_OVERFLOW 0xff

static u64 hash_rule(const struct fw_group *group, const struct fw_rule *rule)
{
	unsigned __int128 sum = 0;

	for (u32 i = 0; i < group->word_count; i++)
		sum += (unsigned __int128)rule->value[i] * group->words[i].multiplier;
	return fw_hash_finish(group, sum);
}

static struct fw_table *create_table(u64 buckets)
{
	struct fw_table *table = fw_alloc(sizeof(*table));

	if (!table)
		return NULL;
	table->buckets = fw_alloc(buckets * sizeof(*table->buckets));
	if (!table->buckets) {
		fw_free(table);
		return NULL;
	}
	table->bucket_mask = buckets - 1;
	return table;
}

static void release_table(struct hwcnt_fw *fw, struct fw_retired *retired)
{
	struct fw_table *table = fw_container_of(retired, struct fw_table, retired);

	fw_free(table->buckets);
	fw_free(table);
}

static void count_overflow(struct fw_bucket *bucket, s64 change)
{
	if (bucket->tags >> FW_OVERFLOW_SHIFT != MAX_OVERFLOW)
		fw_store_release(&bucket->tags, bucket->tags + ((u64)change << FW_OVERFLOW_SHIFT));
}

static void insert_chain(struct fw_table *table, u64 hash, struct fw_rule *first)
{
	for (u64 position = hash;; position++) {
		struct fw_bucket *bucket = &table->buckets[position & table->bucket_mask];
		u64 vacant = ~bucket->tags & FW_EACH_TAG(0x80);

		if (vacant) {
			u32 slot = __builtin_ctzll(vacant) / 8;

			fw_store_release(&bucket->chains[slot], first);
			fw_store_release(&bucket->tags, bucket->tags | (u64)fw_hash_tag(hash)
									       << 8 * slot);
			return;
		}
		count_overflow(bucket, 1);
	}
}

/* Puts @successor, or nothing, in the slot of the chain that starts with @first. */
static void replace_chain(const struct fw_group *group, const struct fw_rule *first,
			  struct fw_rule *successor)
{
	struct fw_table *table = group->table;

	for (u64 position = hash_rule(group, first);; position++) {
		struct fw_bucket *bucket = &table->buckets[position & table->bucket_mask];

		for (u32 slot = 0; slot < FW_BUCKET_SLOTS; slot++) {
			if (bucket->chains[slot] != first)
				continue;
			fw_store_release(&bucket->chains[slot], successor);
			if (!successor)
				fw_store_release(&bucket->tags,
						 bucket->tags & ~(0xffull << 8 * slot));
			return;
		}
		if (!successor)
			count_overflow(bucket, -1);
	}
}

static int resize(struct hwcnt_fw *fw, struct fw_group *group, u64 buckets)
{
	struct fw_table *old = group->table;
	struct fw_table *table = create_table(buckets);

	if (!table)
		return -ENOMEM;
	for (u64 i = 0; i <= old->bucket_mask; i++) {
		for (u32 slot = 0; slot < FW_BUCKET_SLOTS; slot++) {
			struct fw_rule *first = old->buckets[i].chains[slot];

			if (first)
				insert_chain(table, hash_rule(group, first), first);
		}
	}
	fw_store_release(&group->table, table);
	fw_retire(fw, &old->retired, release_table);
	return 0;
}

u32 fw_masked_words(const union hwcnt_key *mask)
{
	u32 count = 0;

	for (u32 i = 0; i < HWCNT_KEY_WORDS; i++)
		count += mask->words[i] != 0;
	return count;
}

static struct fw_group *find_group(const struct fw_classifier *classifier,
				   const union hwcnt_key *mask)
{
	u32 count = fw_masked_words(mask);

	for (struct fw_group *group = classifier->groups; group; group = group->next) {
		u32 i = 0;

		if (group->word_count != count)
			continue;
		while (i < count && mask->words[group->words[i].index] == group->words[i].mask)
			i++;
		if (i == count)
			return group;
	}
	return NULL;
}

static struct fw_group *add_group(struct fw_classifier *classifier, const union hwcnt_key *mask)
{
	struct fw_group *group;

	group = fw_alloc(sizeof(*group) + fw_masked_words(mask) * sizeof(group->words[0]));
	if (!group)
		return NULL;
	group->table = create_table(MIN_BUCKETS);
	if (!group->table) {
		fw_free(group);
		return NULL;
	}
	for (u32 i = 0; i < HWCNT_KEY_WORDS; i++)
		if (mask->words[i])
			group->words[group->word_count++] =
				(struct fw_mask_word){ mask->words[i], fw_random() | 1, i };
	group->seeds[0] = fw_random();
	group->seeds[1] = fw_random();
	group->classifier = classifier;
	group->next = classifier->groups;
	classifier->group_count++;
	fw_store_release(&classifier->groups, group);
	return group;
}

static void release_group(struct hwcnt_fw *fw, struct fw_retired *retired)
{
	struct fw_group *group = fw_container_of(retired, struct fw_group, retired);

	release_table(fw, &group->table->retired);
	fw_free(group);
}

static void remove_group(struct hwcnt_fw *fw, struct fw_group *group)
{
	struct fw_group **link = &group->classifier->groups;

	while (*link != group)
		link = &(*link)->next;
	fw_store_release(link, group->next);
	group->classifier->group_count--;
	fw_retire(fw, &group->retired, release_group);
}

static void join_chain(struct fw_rule *first, struct fw_rule *rule)
{
	struct fw_rule *before = first->previous;

	if (rule->rank < first->rank) {
		rule->next = first;
		rule->previous = before;
		first->previous = rule;
		replace_chain(rule->group, first, rule);
		return;
	}
	/* A new rule is the last of its priority, so the search starts from the end. */
	while (before->rank > rule->rank)
		before = before->previous;
	rule->previous = before;
	rule->next = before->next;
	(rule->next ? rule->next : first)->previous = rule;
	fw_store_release(&before->next, rule);
}

int fw_classifier_add(struct hwcnt_fw *fw, struct fw_classifier *classifier, struct fw_rule *rule,
		      const union hwcnt_key *value, const union hwcnt_key *mask)
{
	struct fw_group *group = find_group(classifier, mask);
	struct fw_rule *first;
	u64 buckets;

	if (!group) {
		if (classifier->group_count == FW_MAX_MASKS)
			return -ENOSPC;
		group = add_group(classifier, mask);
		if (!group)
			return -ENOMEM;
	}
	rule->group = group;
	for (u32 i = 0; i < group->word_count; i++)
		rule->value[i] = value->words[group->words[i].index] & group->words[i].mask;

	first = fw_group_lookup(group, value);
	if (first) {
		join_chain(first, rule);
		return 0;
	}

	buckets = group->table->bucket_mask + 1;
	if (group->chains == buckets * MAX_CHAINS_PER_BUCKET) {
		int err = resize(fw, group, 2 * buckets);

		if (err)
			return err;
	}
	rule->previous = rule;
	insert_chain(group->table, hash_rule(group, rule), rule);
	group->chains++;
	return 0;
}

static struct fw_rule *first_of_chain(const struct fw_rule *rule)
{
	const struct fw_group *group = rule->group;
	union hwcnt_key key = {};

	for (u32 i = 0; i < group->word_count; i++)
		key.words[group->words[i].index] = rule->value[i];
	return fw_group_lookup(group, &key);
}

/* The rule keeps its next, for the frames that are walking the chain. */
void fw_classifier_remove(struct hwcnt_fw *fw, struct fw_rule *rule)
{
	struct fw_group *group = rule->group;
	u64 buckets = group->table->bucket_mask + 1;

	if (rule->previous->next == rule) {
		(rule->next ? rule->next : first_of_chain(rule))->previous = rule->previous;
		fw_store_release(&rule->previous->next, rule->next);
		return;
	}

	replace_chain(group, rule, rule->next);
	if (rule->next)
		rule->next->previous = rule->previous;
	else if (!--group->chains)
		remove_group(fw, group);
	else if (buckets > MIN_BUCKETS && buckets > (u64)group->chains * MAX_BUCKETS_PER_CHAIN)
		resize(fw, group, buckets / 2); /* The large table still works if this fails. */
}
