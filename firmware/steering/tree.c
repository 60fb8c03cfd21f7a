// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "tree.h"

struct position {
	unsigned long *link;
	u32 depth;
	struct fw_fork *parent; /* whose branch @link is, or NULL */
	u64 hash;
};

/* A rule's way down the tree. */
struct descent {
	const struct fw_rule *rule;
	union hwcnt_frame_key key; /* the rule's values */
	bool is_new;
	struct position at;
};

static struct position root_of(struct fw_tree *tree)
{
	return (struct position){ .link = &tree->root };
}

static void begin(struct descent *descent, struct fw_tree *tree, const struct fw_rule *rule,
		  bool is_new)
{
	descent->rule = rule;
	descent->is_new = is_new;
	descent->key = (union hwcnt_frame_key){};
	for (u32 words = fw_rule_words(rule); words; words &= words - 1)
		descent->key.words[__builtin_ctz(words)] =
			fw_rule_term(rule, __builtin_ctz(words)).value;
	descent->at = root_of(tree);
}

static struct fw_fork *fork_at(const struct position *at)
{
	return fw_link_kind(*at->link) == FW_LINK_FORK ? fw_link_target(*at->link) : NULL;
}

/* @link is not a fork. A link to one rule, or to nothing, counts as a leaf of 1 or 0. */
static u32 count_leaf_rules(unsigned long link)
{
	if (fw_link_is_leaf(link))
		return fw_count_bits(((const struct fw_leaf *)fw_link_target(link))->present);
	return link != 0;
}

static struct fw_rule *duplicate_at(unsigned long link, const struct descent *descent)
{
	struct fw_rule *rule = fw_link_target(link), **place;

	if (!fw_link_is_leaf(link))
		return rule && fw_rules_are_duplicates(rule, descent->rule) ? rule : NULL;
	place = fw_leaf_find(link, descent->rule, &descent->key);
	return place ? *place : NULL;
}

/* Past the fork that the descent is at. */
static void step(struct descent *descent)
{
	struct fw_fork *fork = fork_at(&descent->at);
	bool enters = fw_fork_covers(fork, descent->rule, &descent->at.hash);
	struct fw_bucket *bucket = fw_fork_bucket(fork, descent->at.hash);
	unsigned long *branch = NULL;

	if (enters)
		branch = &bucket->branches[fw_bucket_find(bucket, descent->at.hash)];
	if (enters && fw_fork_is_list_node(fork)) {
		enters = descent->is_new ? count_leaf_rules(*branch) < FW_LEAF_RULES :
					   duplicate_at(*branch, descent) != NULL;
		/* A list of leaves can hold a whole table, and so take long to walk. */
		fw_yield();
	}
	descent->at.link = enters ? branch : &fork->rest;
	descent->at.parent = enters ? fork : NULL;
	descent->at.depth += enters;
}

static void descend(struct descent *descent)
{
	while (fork_at(&descent->at))
		step(descent);
}

struct fw_rule *fw_tree_find(struct fw_tree *tree, const struct fw_rule *rule)
{
	struct descent descent;

	begin(&descent, tree, rule, false);
	descend(&descent);
	return duplicate_at(*descent.at.link, &descent);
}

void fw_tree_replace(struct fw_tree *tree, const struct fw_rule *rule, struct fw_rule *duplicate)
{
	struct descent descent;

	begin(&descent, tree, rule, false);
	descend(&descent);
	if (fw_link_is_leaf(*descent.at.link))
		hwcnt_store_release(fw_leaf_find(*descent.at.link, rule, &descent.key), duplicate);
	else
		hwcnt_store_release(descent.at.link, fw_link(duplicate, FW_LINK_RULE));
}

static void publish(const struct fw_change *change, const struct position *at, unsigned long link)
{
	unsigned long *place = at->link, old = *place;

	if (at->parent && link)
		place = fw_fork_claim(at->parent, at->hash);
	hwcnt_store_release(place, link);
	if (at->parent && !link)
		fw_fork_release_tag(at->parent, at->hash);
	if (change->reclaim)
		fw_retire_tree(change->reclaim, old);
	else
		fw_free_tree(old);
}

/* Builds a new subtree from the rules below @at, plus @added unless that is NULL. */
static unsigned long rebuild(const struct fw_change *change, const struct position *at,
			     struct fw_rule *added)
{
	struct fw_build_scratch *scratch = change->scratch;
	u32 count = fw_list_rules(*at->link, scratch->rules, 0);

	if (added)
		scratch->rules[count++] = added;
	return fw_build(scratch, count, at->depth, change->scale);
}

/* A larger sample gives a better fork, for as long as one command can build it. */
static bool wants_rebuilding(const struct fw_fork *fork)
{
	return fork->rules < FW_BUILD_RULES &&
	       (fork->rules + 1 >= 2 * fork->sampled ||
		(fork->rules + 1 == FW_SAMPLE && fork->sampled < FW_FAIR_SAMPLE));
}

static unsigned long add_to_leaf(const struct fw_change *change, const struct position *at,
				 struct fw_rule *rule)
{
	unsigned long end = *at->link;

	if (fw_link_is_leaf(end) && count_leaf_rules(end) < FW_LEAF_RULES)
		return fw_leaf_copy_with(&change->scratch->leaf, fw_link_target(end), rule);
	return rebuild(change, at, rule);
}

/* Nothing changes until all the memory is there. */
int fw_tree_insert(const struct fw_change *change, struct fw_rule *rule)
{
	struct descent descent;
	unsigned long grown = 0, *end;
	struct fw_fork *fork;

	begin(&descent, change->tree, rule, true);
	while ((fork = fork_at(&descent.at))) {
		if (wants_rebuilding(fork) && (grown = rebuild(change, &descent.at, rule)))
			break;
		step(&descent);
	}
	if (!grown)
		grown = add_to_leaf(change, &descent.at, rule);
	if (!grown)
		return -ENOMEM;

	end = descent.at.link;
	for (descent.at = root_of(change->tree); descent.at.link != end;) {
		fork = fork_at(&descent.at);
		fork->rules++;
		if (fork->rules >= FW_BUILD_RULES && fork->rules >= 2 * fork->expected)
			change->tree->is_overgrown = true;
		step(&descent);
		if (!descent.at.parent && rule->rank < fork->rest_rank)
			hwcnt_store(&fork->rest_rank, rule->rank);
	}
	publish(change, &descent.at, grown);
	return 0;
}

static void remove_from_leaf(const struct fw_change *change, const struct descent *descent)
{
	struct fw_leaf *leaf = fw_link_target(*descent->at.link);
	struct fw_rule **place;

	if (count_leaf_rules(*descent->at.link) == 1) {
		publish(change, &descent->at, 0);
		return;
	}
	place = fw_leaf_find(*descent->at.link, descent->rule, &descent->key);
	hwcnt_store(&leaf->present, leaf->present & ~(1ull << (place - leaf->rules)));
	if (count_leaf_rules(*descent->at.link) == 1)
		publish(change, &descent->at,
			fw_link(leaf->rules[__builtin_ctzll(leaf->present)], FW_LINK_RULE));
}

void fw_tree_remove(const struct fw_change *change, const struct fw_rule *rule)
{
	struct position shrunken = {};
	struct descent descent;
	struct fw_fork *fork;
	unsigned long leaf;

	begin(&descent, change->tree, rule, false);
	while ((fork = fork_at(&descent.at))) {
		if (--fork->rules <= FW_LEAF_RULES / 2 && !shrunken.link)
			shrunken = descent.at;
		step(&descent);
	}
	remove_from_leaf(change, &descent);
	if (!shrunken.link)
		return;
	/* If there is no memory for a leaf, the fork still works. */
	leaf = rebuild(change, &shrunken, NULL);
	if (leaf || !fork_at(&shrunken)->rules)
		publish(change, &shrunken, leaf);
}
