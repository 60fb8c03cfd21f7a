// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "plan.h"
#include "util/array.h"

/* A rail of more ports is sampled, so that a port's work does not grow with the fabric. */
#define MOST_PEERS_OF_ALL 32
/* A port's peers lie so many distances before and after it, in the order of their rail. */
#define DISTANCES 8
#define FLOWS_IN_SMALL_RAIL 128
#define FEWEST_FLOWS_OF_PAIR 4
#define FLOWS_OF_DEAD_PAIR 24
/* Of all dead pairs of one port, beyond their first. */
#define MOST_ADDED_FLOWS 128

static bool can_talk(const struct probe_port *a, const struct probe_port *b, bool crosses_rails)
{
	if (a->is_infiniband != b->is_infiniband ||
	    IN6_IS_ADDR_V4MAPPED(&a->address) != IN6_IS_ADDR_V4MAPPED(&b->address))
		return false;
	return crosses_rails || (a->number == b->number && !strcmp(a->device, b->device));
}

static void find_rails(struct survey *survey, uint32_t *firsts, size_t *rail_count)
{
	const struct probers *probers = survey->probers;

	for (uint32_t port = 0; port < probers->port_count; port++) {
		size_t rail = 0;

		while (rail < *rail_count &&
		       !can_talk(&probers->ports[firsts[rail]], &probers->ports[port],
				 survey->options->crosses_rails))
			rail++;
		if (rail == *rail_count)
			firsts[(*rail_count)++] = port;
		survey->rails[port] = firsts[rail];
	}
}

static bool add_flow(struct survey *survey, uint32_t index)
{
	struct pair *pair = &survey->pairs[index];
	uint32_t sources = survey->probers->ports[pair->from].sources;
	struct flow *flow;

	if (pair->flows >= sources)
		return false;
	flow = APPEND(survey->flows, survey->flow_count);
	if (!flow) {
		survey->out_of_memory = true;
		return false;
	}
	flow->id = (struct probe_flow){ pair->from, pair->to,
					(pair->first_source + pair->flows++) % sources };
	flow->pair = index;
	flow->hops = PROBE_UNKNOWN_HOPS;
	memset(flow->answers, 0xff, sizeof(flow->answers));
	return true;
}

static void add_pairs(struct survey *survey, uint32_t a, uint32_t b, uint32_t *peers)
{
	uint32_t first = survey->pair_count;

	for (uint32_t back = 0; back < 2; back++) {
		struct pair *pair = APPEND(survey->pairs, survey->pair_count);
		uint32_t from = back ? b : a;

		if (!pair) {
			survey->out_of_memory = true;
			return;
		}
		*pair = (struct pair){ .from = from,
				       .to = back ? a : b,
				       .reverse = first + !back,
				       .first_source = peers[from]++ * FEWEST_FLOWS_OF_PAIR,
				       .hops = PROBE_UNKNOWN_HOPS };
	}
}

/* The first is a neighbour, which tells a host's own link from its leaf's. The rest are spread. */
static size_t distance_of(size_t index, size_t count)
{
	size_t span = (count - 1) / 2 - 1, stride = span / (DISTANCES - 1);

	if (!index)
		return 1;
	return 2 + (index - 1) * span / (DISTANCES - 1) + index * index * 7919 % stride;
}

static void pair_rail(struct survey *survey, const uint32_t *members, size_t count, uint32_t *peers)
{
	if (count <= MOST_PEERS_OF_ALL + 1) {
		for (size_t i = 0; i < count; i++)
			for (size_t j = i + 1; j < count; j++)
				add_pairs(survey, members[i], members[j], peers);
		return;
	}
	survey->has_all_pairs = false;
	for (size_t index = 0; index < DISTANCES; index++)
		for (size_t i = 0; i < count; i++)
			add_pairs(survey, members[i],
				  members[(i + distance_of(index, count)) % count], peers);
}

static uint32_t flows_of_pair(uint32_t peers, bool has_all_pairs)
{
	if (!has_all_pairs && peers == 2 * DISTANCES)
		return FEWEST_FLOWS_OF_PAIR;
	return FLOWS_IN_SMALL_RAIL / peers;
}

/* A flow of each pair comes before the next of any, so a port that runs out of time has all. */
static void add_flows(struct survey *survey, const uint32_t *peers)
{
	for (bool has_added = true; has_added && !survey->out_of_memory;) {
		has_added = false;
		for (uint32_t i = 0; i < survey->pair_count; i++) {
			const struct pair *pair = &survey->pairs[i];

			if (pair->flows < flows_of_pair(peers[pair->from], survey->has_all_pairs))
				has_added |= add_flow(survey, i);
		}
	}
}

void plan_flows(struct survey *survey)
{
	size_t ports = survey->probers->port_count, rail_count = 0;
	uint32_t *firsts = allocate(survey, ports, sizeof(*firsts));
	uint32_t *members = allocate(survey, ports, sizeof(*members));
	uint32_t *peers = allocate(survey, ports, sizeof(*peers));

	survey->rails = allocate(survey, ports, sizeof(*survey->rails));
	survey->has_all_pairs = true;
	if (firsts && members && peers && survey->rails)
		find_rails(survey, firsts, &rail_count);
	for (size_t rail = 0; rail < rail_count; rail++) {
		size_t count = 0;

		for (uint32_t port = firsts[rail]; port < ports; port++)
			if (survey->rails[port] == firsts[rail] && takes_part(survey, port))
				members[count++] = port;
		pair_rail(survey, members, count, peers);
	}
	if (peers)
		add_flows(survey, peers);
	free(peers);
	free(members);
	free(firsts);
}

void plan_more_for_dead_pairs(struct survey *survey)
{
	uint32_t *added = allocate(survey, survey->probers->port_count, sizeof(*added));

	for (uint32_t flows = 0; added && flows < FLOWS_OF_DEAD_PAIR; flows++) {
		for (uint32_t i = 0; i < survey->pair_count; i++) {
			const struct pair *pair = &survey->pairs[i];

			if (!pair->has_arrived && pair->flows == flows &&
			    added[pair->from] < MOST_ADDED_FLOWS)
				added[pair->from] += add_flow(survey, i);
		}
	}
	free(added);
}
