// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "routers.h"
#include "sets.h"
#include "tracing.h"

static uint32_t node_of_address(const struct routers *routers, uint32_t address)
{
	return sets_find(routers->sets, routers->first_address + address);
}

uint32_t leaf_of(const struct routers *routers, uint32_t port)
{
	return sets_find(routers->sets, routers->first_leaf + port);
}

uint32_t router_at(const struct survey *survey, const struct routers *routers,
		   const struct flow *flow, unsigned int hop)
{
	bool is_last = hop + 1 == flow->traced_hops;

	if (!hop)
		return leaf_of(routers, flow->id.from);
	if (is_last && has_one_leaf(survey, flow->id.to))
		return leaf_of(routers, flow->id.to);
	if (flow->answers[hop] == NONE || (survey->is_sprayed && !is_last))
		return routers->first_silent + hop;
	return node_of_address(routers, flow->answers[hop]);
}

/* The length of a dead flow is a guess, so its last answer may not be its leaf's. */
static void join_leaves(const struct survey *survey, struct routers *routers)
{
	for (size_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];
		uint32_t leaf = routers->first_leaf + flow->id.to;

		if (!flow->traced_hops || flow->hops != flow->traced_hops ||
		    !has_one_leaf(survey, flow->id.to))
			continue;
		if (flow->hops == 1)
			sets_join(routers->sets, leaf, routers->first_leaf + flow->id.from);
		else if (flow->hops > 1 && flow->answers[flow->hops - 1] != NONE)
			sets_join(routers->sets, leaf,
				  routers->first_address + flow->answers[flow->hops - 1]);
	}
}

/* Leaves often share their gateway's address, which then is no single one's. */
static void join_gateways(struct survey *survey, struct routers *routers)
{
	const uint32_t *gateways = survey->gateways;
	uint32_t *owners = allocate(survey, survey->address_count, sizeof(*owners));
	size_t ports = survey->probers->port_count;

	for (uint32_t port = 0; owners && port < ports; port++) {
		uint32_t leaf = leaf_of(routers, port);

		if (gateways[port] == NONE || !has_one_leaf(survey, port))
			continue;
		owners[gateways[port]] =
			!owners[gateways[port]] || owners[gateways[port]] == leaf ? leaf : NONE;
	}
	for (uint32_t address = 0; owners && address < survey->address_count; address++)
		if (owners[address] && owners[address] != NONE)
			sets_join(routers->sets, owners[address], routers->first_address + address);
	free(owners);
}

/* The flows, grouped by the port that sends them. */
static uint32_t *order_by_sender(struct survey *survey)
{
	uint32_t *starts = allocate(survey, survey->probers->port_count + 1, sizeof(*starts));
	uint32_t *order = allocate(survey, survey->flow_count, sizeof(*order));

	if (starts && order) {
		for (size_t i = 0; i < survey->flow_count; i++)
			starts[survey->flows[i].id.from + 1]++;
		for (size_t port = 0; port < survey->probers->port_count; port++)
			starts[port + 1] += starts[port];
		for (uint32_t i = 0; i < survey->flow_count; i++)
			order[starts[survey->flows[i].id.from]++] = i;
	}
	free(starts);
	return order;
}

struct sighting {
	uint32_t sender; /* plus 1 */
	uint32_t address;
};

/*
 * Answers to one port all leave a router the same way, so two addresses mean inbound ones. At the
 * top of a path, they leave by the link that the trace came in by, so any two addresses do.
 */
static void find_inbound(const struct survey *survey, struct routers *routers,
			 const uint32_t *order, struct sighting *sightings)
{
	memset(sightings, 0, routers->node_count * sizeof(*sightings));
	memset(routers->is_inbound, 0, routers->node_count * sizeof(*routers->is_inbound));
	for (size_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[order[i]];

		for (unsigned int hop = 1; hop < flow->traced_hops; hop++) {
			bool is_top = hop > 1 && 2 * hop + 1 == flow->traced_hops;
			uint32_t address = flow->answers[hop], router;
			struct sighting *last;

			if (address == NONE)
				continue;
			router = node_of_address(routers, address);
			last = &sightings[router];
			if (last->sender && last->address != address &&
			    (is_top || last->sender == flow->id.from + 1))
				routers->is_inbound[router] = true;
			*last = (struct sighting){ flow->id.from + 1, address };
		}
	}
}

/* An inbound address is at the end of one link, so all that come before it are one router. */
static bool join_predecessors(const struct survey *survey, struct routers *routers,
			      uint32_t *predecessors)
{
	bool has_joined = false;

	for (size_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];

		for (unsigned int hop = 2; hop < flow->traced_hops; hop++) {
			uint32_t address = flow->answers[hop], before = flow->answers[hop - 1];

			if (address == NONE || before == NONE ||
			    !routers->is_inbound[node_of_address(routers, address)])
				continue;
			if (predecessors[address] == NONE)
				predecessors[address] = before;
			has_joined |= sets_join(routers->sets, routers->first_address + before,
						routers->first_address + predecessors[address]);
		}
	}
	return has_joined;
}

static void join_upper_tiers(struct survey *survey, struct routers *routers)
{
	struct sighting *sightings = allocate(survey, routers->node_count, sizeof(*sightings));
	uint32_t *predecessors = allocate(survey, survey->address_count, sizeof(*predecessors));
	uint32_t *order = order_by_sender(survey);

	if (sightings && predecessors && order) {
		memset(predecessors, 0xff, survey->address_count * sizeof(*predecessors));
		/* Each round climbs one tier. */
		do
			find_inbound(survey, routers, order, sightings);
		while (join_predecessors(survey, routers, predecessors));
	}
	free(order);
	free(predecessors);
	free(sightings);
}

bool routers_find(struct survey *survey, struct routers *routers)
{
	size_t ports = survey->probers->port_count;

	routers->first_leaf = ports;
	routers->first_address = 2 * ports;
	routers->first_silent = routers->first_address + survey->address_count;
	routers->dead_end = routers->first_silent + PROBE_MAX_HOPS;
	routers->node_count = routers->dead_end + 1;
	routers->sets = sets_new(survey, routers->node_count);
	routers->is_inbound = allocate(survey, routers->node_count, sizeof(*routers->is_inbound));
	if (routers->sets && routers->is_inbound) {
		join_leaves(survey, routers);
		join_gateways(survey, routers);
		/* Under spraying, two traces of a flow are not of one path. */
		if (!survey->is_sprayed)
			join_upper_tiers(survey, routers);
	}
	return !survey->out_of_memory;
}

void routers_free(struct routers *routers)
{
	free(routers->is_inbound);
	free(routers->sets);
}
