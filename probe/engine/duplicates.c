// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "duplicates.h"
#include "sets.h"

struct neighbours {
	bool has_any;
	bool has_any_both_ways;
};

static void find_neighbours(struct survey *survey, const struct probe_result *result,
			    struct neighbours *neighbours, uint32_t *islands)
{
	struct table links = {};

	for (size_t i = 0; i < result->link_count; i++) {
		uint32_t from = result->links[i].from, to = result->links[i].to;

		if (result->nodes[from].type != PROBE_NODE_ROUTER ||
		    result->nodes[to].type != PROBE_NODE_ROUTER)
			continue;
		sets_join(islands, from, to);
		neighbours[from].has_any = neighbours[to].has_any = true;
		if (table_find(&links, (struct table_key){ { to, from } }) != NONE)
			neighbours[from].has_any_both_ways = neighbours[to].has_any_both_ways =
				true;
		survey->out_of_memory |=
			table_number(&links, (struct table_key){ { from, to } }) == NONE;
	}
	table_free(&links);
}

/*
 * An address that was not joined faces one neighbour, so flows come from that and go on to others.
 * A leaf with no address may be another's. Two rails that share a switch see different addresses of
 * it, but cross different links.
 */
void rule_out_duplicates(struct survey *survey, struct probe_result *result)
{
	struct neighbours *neighbours = allocate(survey, result->node_count, sizeof(*neighbours));
	uint32_t *islands = sets_new(survey, result->node_count);
	size_t island_count = 0;
	bool is_whole = true;

	if (!survey->out_of_memory)
		find_neighbours(survey, result, neighbours, islands);
	for (uint32_t node = 0; node < result->node_count && !survey->out_of_memory; node++) {
		if (result->nodes[node].type != PROBE_NODE_ROUTER)
			continue;
		island_count += sets_find(islands, node) == node;
		if (neighbours[node].has_any)
			is_whole &= neighbours[node].has_any_both_ways &&
				    result->nodes[node].addresses[0];
	}
	result->coverage.has_link_count = is_whole;
	result->coverage.has_router_count = is_whole && island_count <= 1;
	free(islands);
	free(neighbours);
}
