// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "accounts.h"
#include "util/array.h"

void add_named_link(const struct judging *judging, struct account *account, struct ends link)
{
	struct ends *slot;

	for (size_t i = 0; i < account->link_count; i++)
		if (!memcmp(&account->links[i], &link, sizeof(link)))
			return;
	slot = APPEND(account->links, account->link_count);
	if (slot)
		*slot = link;
	judging->survey->out_of_memory |= !slot;
}

static void blame(const struct judging *judging, struct account *account, uint32_t index)
{
	const struct part *part = &judging->paths->parts[index];
	struct probe_link *link = &judging->picture->result->links[judging->picture->links[index]];

	link->is_blamed = true;
	link->loss = account->loss;
	add_named_link(judging, account, (struct ends){ part->from, part->to, part->address });
}

/* If not, a neighbour goes by two addresses, and only seems to have a link in one direction. */
static bool has_ways_back(const struct paths *paths, uint32_t router)
{
	for (size_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type == PART_LINK && link->from == router && !is_port(paths, link->to) &&
		    !has_unknown_end(paths, link) && find_link(paths, link->to, router) == NONE)
			return false;
	}
	return true;
}

/* A dead link returns no trace, but the same cable may have been traced the other way. */
static uint32_t guess_far_end(const struct paths *paths, uint32_t router)
{
	uint32_t found = NONE;

	for (size_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type != PART_LINK || link->to != router || is_port(paths, link->from) ||
		    has_unknown_end(paths, link) || find_link(paths, router, link->from) != NONE)
			continue;
		if (found != NONE || link->address != NONE)
			return NONE;
		found = link->from;
	}
	return has_ways_back(paths, router) ? found : NONE;
}

static void name_dead_ends(const struct judging *judging, struct account *account)
{
	const struct routers *routers = &judging->paths->routers;

	/* A port's own link may have lost the traces, on whichever path they took. */
	for (size_t i = 0; i < account->link_count; i++)
		if (is_port(judging->paths, account->links[i].from))
			return;
	for (size_t i = 0; i < account->link_count; i++) {
		struct ends *link = &account->links[i];
		uint32_t far = link->to == routers->dead_end ?
				       guess_far_end(judging->paths, link->from) :
				       NONE;

		if (far != NONE) {
			link->to = far;
			account->links[0] = *link;
			account->link_count = 1;
		}
	}
}

bool has_port_seen_both(const struct judging *judging, uint32_t a, uint32_t b)
{
	const struct paths *paths = judging->paths;
	const struct flow *flows = judging->survey->flows;
	uint32_t first = find_router(paths, a), second = find_router(paths, b);
	bool *has_seen, is_seen_twice = false;

	has_seen = allocate(judging->survey, judging->survey->probers->port_count, sizeof(bool));
	if (!has_seen)
		return false;
	FOR_EACH_IN(flow, &paths->flows_of_part, first)
		has_seen[flows[*flow].id.from] = true;
	FOR_EACH_IN(flow, &paths->flows_of_part, second)
		is_seen_twice |= has_seen[flows[*flow].id.from];
	free(has_seen);
	return is_seen_twice;
}

/* Inbound addresses have been joined already. Of the others, a router gives each port just one. */
bool may_be_one_router(const struct judging *judging, uint32_t a, uint32_t b)
{
	const struct routers *routers = &judging->paths->routers;

	return is_upper_router(routers, a) && is_upper_router(routers, b) &&
	       !routers->is_inbound[a] && !routers->is_inbound[b] &&
	       !has_port_seen_both(judging, a, b);
}

/* Then the router cannot be told from the link that leads to it. */
static bool may_have_one_way_in(const struct judging *judging, uint32_t router)
{
	uint32_t first = NONE;

	for (size_t i = 0; i < judging->paths->part_count; i++) {
		const struct part *link = &judging->paths->parts[i];

		if (link->type != PART_LINK || link->to != router)
			continue;
		if (first == NONE)
			first = link->from;
		else if (!may_be_one_router(judging, first, link->from))
			return false;
	}
	return true;
}

static bool has_only_flows_of(const struct judging *judging, uint32_t router, uint32_t port)
{
	FOR_EACH_IN(index, &judging->paths->flows_of_part, router) {
		const struct probe_flow *flow = &judging->survey->flows[*index].id;

		if (flow->from != port && flow->to != port)
			return false;
	}
	return true;
}

/* A leaf cannot be told from the cable of a port that all its flows start or end at. */
static void blame_only_ports(const struct judging *judging, struct account *account,
			     uint32_t router)
{
	const struct paths *paths = judging->paths;

	for (uint32_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];
		uint32_t back;

		if (link->type != PART_LINK || link->to != paths->parts[router].from ||
		    !is_port(paths, link->from) || !has_only_flows_of(judging, router, link->from))
			continue;
		blame(judging, account, i);
		back = find_link(paths, link->to, link->from);
		if (back != NONE)
			blame(judging, account, back);
	}
}

void list_links(const struct judging *judging, struct account *account)
{
	const struct paths *paths = judging->paths;
	const struct part *best = best_part(judging, account->fault);

	if (best->type == PART_LINK) {
		for (size_t i = 0; i < account->fault->part_count; i++)
			blame(judging, account, account->fault->parts[i]);
		name_dead_ends(judging, account);
	}
	if (best->type != PART_ROUTER)
		return;
	for (size_t i = 0; i < account->fault->part_count; i++)
		blame_only_ports(judging, account, account->fault->parts[i]);
	account->may_be_switch = account->link_count;
	if (account->may_be_switch)
		return;
	account->is_switch = !may_have_one_way_in(judging, best->from);
	for (uint32_t i = 0; i < paths->part_count; i++) {
		const struct part *link = &paths->parts[i];

		if (link->type == PART_LINK &&
		    (account->is_switch ? link->from : link->to) == best->from)
			blame(judging, account, i);
	}
}
