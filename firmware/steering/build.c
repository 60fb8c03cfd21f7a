// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "build.h"

static u32 branch_count(const struct fw_fork *fork)
{
	return fw_fork_buckets(fork) * (FW_TAGGED_BRANCHES + 1);
}

static unsigned long branch_at(const struct fw_fork *fork, u32 number)
{
	return fork->buckets[number / (FW_TAGGED_BRANCHES + 1)]
		.branches[number % (FW_TAGGED_BRANCHES + 1)];
}

// NOLINTNEXTLINE(misc-no-recursion): FW_MAX_DEPTH bounds it
u32 fw_list_rules(unsigned long link, struct fw_rule **rules, u32 count)
{
	while (fw_link_kind(link) == FW_LINK_FORK) {
		const struct fw_fork *fork = fw_link_target(link);

		for (u32 i = 0; i < branch_count(fork); i++)
			if (branch_at(fork, i))
				count = fw_list_rules(branch_at(fork, i), rules, count);
		link = fork->rest;
	}
	if (fw_link_kind(link) == FW_LINK_RULE)
		rules[count++] = fw_link_target(link);
	else if (link)
		count += fw_leaf_list(fw_link_target(link), rules + count);
	return count;
}

// NOLINTNEXTLINE(misc-no-recursion): FW_MAX_DEPTH bounds it
void fw_free_tree(unsigned long link)
{
	while (fw_link_kind(link) == FW_LINK_FORK) {
		struct fw_fork *fork = fw_link_target(link);

		for (u32 i = 0; i < branch_count(fork); i++) {
			if (fw_link_kind(branch_at(fork, i)) > FW_LINK_RULE)
				fw_free_tree(branch_at(fork, i));
			if (i % FW_BATCH == FW_BATCH - 1)
				fw_yield();
		}
		link = fork->rest;
		fw_free(fork);
	}
	if (fw_link_is_leaf(link))
		fw_free(fw_link_target(link));
}

static void release_tree(void *fork, struct fw_retired *retired)
{
	fw_free_tree(fw_link(fork, FW_LINK_FORK));
}

void fw_retire_tree(struct fw_reclaim *reclaim, unsigned long link)
{
	struct fw_fork *fork = fw_link_target(link);

	if (fw_link_kind(link) == FW_LINK_FORK)
		fw_retire_bulk(reclaim, &fork->retired, release_tree, fork);
	else if (fw_link_is_leaf(link))
		fw_leaf_retire(reclaim, fw_link_target(link));
}

/* A run of the rules in @scratch. */
struct part {
	u32 first;
	u32 count;
};

static void exchange(struct fw_build_scratch *scratch, u32 a, u32 b)
{
	unsigned long *place = scratch->places[a];
	struct fw_rule *rule = scratch->rules[a];

	scratch->places[a] = scratch->places[b];
	scratch->rules[a] = scratch->rules[b];
	scratch->places[b] = place;
	scratch->rules[b] = rule;
}

/* Moves the rules that have @place to the front of @part, and cuts them off. */
static struct part take_place(struct fw_build_scratch *scratch, struct part *part,
			      const unsigned long *place)
{
	struct part taken = { part->first, 0 };

	for (u32 i = part->first; i < part->first + part->count; i++)
		if (scratch->places[i] == place)
			exchange(scratch, i, taken.first + taken.count++);
	part->first += taken.count;
	part->count -= taken.count;
	return taken;
}

static struct fw_fork *create_fork(struct fw_build_scratch *scratch, struct part part, u32 depth,
				   u32 scale)
{
	u32 expected = (u64)part.count * scale / FW_UNIT_SCALE;
	struct fw_rule **rules = scratch->rules + part.first;
	struct fw_split split;
	struct fw_fork *fork;
	u64 hash;

	/* The branches of the deepest forks must be leaves. */
	if (depth + 1 == FW_MAX_DEPTH ||
	    !fw_choose_split(&scratch->split, rules, part.count, expected, &split))
		split = (struct fw_split){};
	/* A fork from a small sample is soon rebuilt, so do not spend time zeroing a large one. */
	if (part.count < FW_FAIR_SAMPLE)
		split.keys = fw_min(split.keys, FW_BUILD_RULES);
	fork = fw_fork_create(&split);
	if (!fork)
		return NULL;
	fork->rules = fork->sampled = part.count;
	fork->expected = expected;
	scratch->effort += part.count;

	for (u32 i = 0; i < part.count; i++) {
		bool is_covered = fw_fork_covers(fork, rules[i], &hash) &&
				  (!fw_fork_is_list_node(fork) || i < FW_LEAF_RULES);

		scratch->places[part.first + i] =
			is_covered ? fw_fork_claim(fork, hash) : &fork->rest;
		if (!is_covered)
			fork->rest_rank = fw_min(fork->rest_rank, rules[i]->rank);
	}
	return fork;
}

/* Whatever it leaves at @link can be freed, even if it fails. */
// NOLINTNEXTLINE(misc-no-recursion): FW_MAX_DEPTH bounds it
static bool build_part(struct fw_build_scratch *scratch, struct part part, u32 depth, u32 scale,
		       unsigned long *link)
{
	while (part.count > FW_LEAF_RULES) {
		struct fw_fork *fork = create_fork(scratch, part, depth, scale);
		struct part rest;

		if (!fork)
			return false;
		*link = fw_link(fork, FW_LINK_FORK);
		rest = take_place(scratch, &part, &fork->rest);
		while (part.count) {
			unsigned long *branch = scratch->places[part.first];

			if (!build_part(scratch, take_place(scratch, &part, branch), depth + 1,
					scale, branch))
				return false;
		}
		part = rest;
		link = &fork->rest;
	}
	if (part.count == 1)
		*link = fw_link(scratch->rules[part.first], FW_LINK_RULE);
	else if (part.count)
		*link = fw_leaf_create(&scratch->leaf, scratch->rules + part.first, part.count);
	return *link || !part.count;
}

unsigned long fw_build(struct fw_build_scratch *scratch, u32 count, u32 depth, u32 scale)
{
	unsigned long link = 0;

	if (build_part(scratch, (struct part){ 0, count }, depth, scale, &link))
		return link;
	fw_free_tree(link);
	return 0;
}
