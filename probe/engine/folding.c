// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* One fault shows as several where traces are lost, or where a router has several addresses. */
#include <math.h>
#include <string.h>

#include "accounts.h"
#include "likelihood.h"
#include "sets.h"

/* Two rates of loss are alike if the lower is this share of the higher, or within chance of it. */
#define ALIKE 0.6
#define CHANCE_DEVIATIONS 3
/* So many places that lose alike are likelier one switch than as many links. */
#define FEWEST_PLACES_OF_SWITCH 3
/* Fewer are, if this share of the pairs that lose there lose in both directions. */
#define LEAST_SHARE_BOTH_WAYS 0.75

/* A lossy link loses traces too, and so also shows as a link to an unknown router. */
static bool is_vaguer(const struct judging *judging, const struct ends *vague,
		      const struct ends *link)
{
	if (is_unknown(judging, link->from) || is_unknown(judging, link->to))
		return false;
	if (is_unknown(judging, vague->to))
		return vague->from == link->from;
	return is_unknown(judging, vague->from) && vague->to == link->to;
}

static bool is_about_links(const struct account *account)
{
	return !account->folded_into && account->link_count && !account->is_switch &&
	       !account->may_be_switch;
}

static bool has_vaguer_link(const struct judging *judging, const struct account *vague,
			    const struct account *account)
{
	for (size_t i = 0; i < vague->link_count; i++)
		for (size_t j = 0; j < account->link_count; j++)
			if (is_vaguer(judging, &vague->links[i], &account->links[j]))
				return true;
	return false;
}

static bool is_way_back(const struct account *account, const struct account *other)
{
	const struct ends *a = account->links, *b = other->links;

	return account->link_count == 1 && other->link_count == 1 && !account->loss_back &&
	       a->from == b->to && a->to == b->from && a->address == NONE && b->address == NONE;
}

static bool may_be_one_link(const struct judging *judging, const struct ends *a,
			    const struct ends *b)
{
	if (a->from == b->from && a->to == b->to)
		return false;
	return (a->from == b->from || may_be_one_router(judging, a->from, b->from)) &&
	       (a->to == b->to || may_be_one_router(judging, a->to, b->to));
}

static void fold(const struct judging *judging, struct account *account, struct account *other)
{
	const struct ends *a = account->links, *b = other->links;

	if ((is_unknown(judging, b->from) || is_unknown(judging, b->to)) &&
	    has_vaguer_link(judging, other, account)) {
		other->folded_into = account;
	} else if (strcmp(account->kind, other->kind) != 0) {
		return;
	} else if (is_way_back(account, other)) {
		account->loss_back = other->loss;
		add_named_link(judging, account, *b);
		other->folded_into = account;
	} else if (may_be_one_link(judging, a, b)) {
		for (size_t i = 0; i < other->link_count; i++)
			add_named_link(judging, account, other->links[i]);
		other->folded_into = account;
	}
}

/* A lossy switch loses its own answers too, and so also shows as an unknown router. */
static void fold_into_switch(const struct judging *judging, const struct account *account,
			     struct account *other)
{
	if (account->is_switch && is_about_links(other) && has_vaguer_link(judging, other, account))
		other->folded_into = account;
}

static struct counts all_counts(const struct fault *fault)
{
	struct counts sum = {};

	for (int kind = 0; kind < PROBE_KINDS; kind++)
		sum = with(sum, fault->counts[kind]);
	return sum;
}

static bool are_alike(const struct account *a, const struct account *b)
{
	const struct account *lower = a->loss < b->loss ? a : b;
	double chance = CHANCE_DEVIATIONS / sqrt((double)all_counts(lower->fault).lost + 1);

	return !strcmp(a->kind, b->kind) && a->fault->is_other_class == b->fault->is_other_class &&
	       lower->loss * (1 + chance) >= ALIKE * fmax(a->loss, b->loss);
}

static bool loses_as_a_whole(const struct judging *judging, const struct fault *fault,
			     uint32_t node)
{
	const struct paths *paths = judging->paths;
	uint32_t router = find_router(paths, node);
	struct counts whole = {};

	FOR_EACH_IN(flow, &paths->flows_of_part, router) {
		whole.sent += flow_sent(&judging->survey->flows[*flow]);
		whole.lost += flow_lost(&judging->survey->flows[*flow]);
	}
	return loss_of(whole) >= ALIKE * loss_of(all_counts(fault));
}

/*
 * A router at the account's links that may itself be the fault, or NONE. A switch that forwards
 * nothing answers no trace, and so is the dead end.
 */
static uint32_t find_suspect(const struct judging *judging, const struct account *account)
{
	const struct routers *routers = &judging->paths->routers;

	if (account->folded_into || account->fault->is_partial)
		return NONE;
	for (size_t i = 0; i < 2 * account->link_count; i++) {
		uint32_t node = i % 2 ? account->links[i / 2].to : account->links[i / 2].from;

		if (node == routers->dead_end || (is_upper_router(routers, node) &&
						  loses_as_a_whole(judging, account->fault, node)))
			return node;
	}
	return NONE;
}

static bool may_be_one_switch(const struct judging *judging, uint32_t a, uint32_t b)
{
	if (a == NONE || b == NONE)
		return false;
	return is_unknown(judging, a) || is_unknown(judging, b) ||
	       !has_port_seen_both(judging, a, b);
}

struct grouping {
	const struct judging *judging;
	struct account *accounts;
	size_t count;
	uint32_t *groups; /* sets of accounts that may be about one switch */
};

static bool is_in_group(const struct grouping *grouping, const struct account *account,
			uint32_t group)
{
	while (account->folded_into)
		account = account->folded_into;
	return sets_find(grouping->groups, account - grouping->accounts) == group;
}

/* The pairs whose flows cross a switch have flows back across it. Not so with one-way links. */
static bool loses_both_ways(const struct grouping *grouping, uint32_t group)
{
	struct survey *survey = grouping->judging->survey;
	const struct paths *paths = grouping->judging->paths;
	bool *is_hit = allocate(survey, survey->pair_count, sizeof(*is_hit));
	size_t hit = 0, both_ways = 0;

	if (!is_hit)
		return false;
	for (size_t i = 0; i < grouping->count; i++) {
		const struct account *account = &grouping->accounts[i];

		if (is_in_group(grouping, account, group))
			FOR_EACH_IN(flow, &paths->flows_of_part, account->fault->parts[0])
				is_hit[survey->flows[*flow].pair] = true;
	}
	for (size_t i = 0; i < survey->pair_count; i++) {
		hit += is_hit[i];
		both_ways += is_hit[i] && is_hit[survey->pairs[i].reverse];
	}
	free(is_hit);
	return (double)both_ways >= LEAST_SHARE_BOTH_WAYS * (double)hit;
}

static void fold_group(const struct grouping *grouping, uint32_t group)
{
	struct account *first = &grouping->accounts[group];
	size_t others = 0;

	for (size_t i = group + 1; i < grouping->count; i++)
		others += sets_find(grouping->groups, i) == group;
	if (!others || (others + 1 < FEWEST_PLACES_OF_SWITCH && !loses_both_ways(grouping, group)))
		return;
	first->is_around_switch = true;
	first->is_switch = false;
	first->loss_back = 0;
	for (size_t i = group + 1; i < grouping->count; i++) {
		struct account *other = &grouping->accounts[i];

		if (sets_find(grouping->groups, i) != group)
			continue;
		for (size_t j = 0; j < other->link_count; j++)
			add_named_link(grouping->judging, first, other->links[j]);
		other->folded_into = first;
	}
}

/* A switch that the traces show as several, or not at all, is blamed once for each neighbour. */
static void fold_around_switches(const struct judging *judging, struct account *accounts,
				 size_t count)
{
	const struct grouping grouping = { judging, accounts, count,
					   sets_new(judging->survey, count) };
	uint32_t *suspects = allocate(judging->survey, count, sizeof(*suspects));

	if (!suspects || !grouping.groups)
		count = 0;
	for (uint32_t i = 0; i < count; i++) {
		suspects[i] = find_suspect(judging, &accounts[i]);
		for (uint32_t j = 0; j < i; j++)
			if (may_be_one_switch(judging, suspects[i], suspects[j]) &&
			    are_alike(&accounts[i], &accounts[j]))
				sets_join(grouping.groups, i, j);
	}
	for (uint32_t i = 0; i < count; i++)
		fold_group(&grouping, i);
	free(suspects);
	free(grouping.groups);
}

void fold_accounts(const struct judging *judging, struct account *accounts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count && is_about_links(&accounts[i]); j++)
			if (j != i && is_about_links(&accounts[j]))
				fold(judging, &accounts[i], &accounts[j]);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			fold_into_switch(judging, &accounts[i], &accounts[j]);
	fold_around_switches(judging, accounts, count);
}
