// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "paths.h"
#include "tracing.h"

/* A link and a router for each hop, the last link, and the whole fabric. */
#define MOST_PARTS (2 * PROBE_MAX_HOPS + 3)

_Static_assert(sizeof(struct part) == sizeof(struct table_key), "a part is its own key");

struct builder {
	struct survey *survey;
	struct paths *paths;
	struct table inbound_links; /* with their addresses */
	struct table joined; /* two routers that any of those joins */
	struct table parallel; /* two routers that several join */
	bool has_gaps; /* a router has given no answer on a flow that lives */
	uint32_t parts[MOST_PARTS];
	size_t count;
};

static struct table_key key_of(enum part_type type, uint32_t from, uint32_t to, uint32_t address)
{
	return (struct table_key){ { type, from, to, address } };
}

uint32_t find_link(const struct paths *paths, uint32_t from, uint32_t to)
{
	return table_find(&paths->table, key_of(PART_LINK, from, to, NONE));
}

uint32_t find_router(const struct paths *paths, uint32_t node)
{
	return table_find(&paths->table, key_of(PART_ROUTER, node, NONE, NONE));
}

uint32_t find_everything(const struct paths *paths)
{
	return table_find(&paths->table, key_of(PART_EVERYTHING, NONE, NONE, NONE));
}

bool crosses(const struct paths *paths, uint32_t flow, uint32_t part)
{
	FOR_EACH_IN(crossed, &paths->parts_of_flow, flow)
		if (*crossed == part)
			return true;
	return false;
}

/* Returns whether it is new. */
static bool insert(struct builder *builder, struct table *table, struct table_key key)
{
	uint32_t count = table->count;

	builder->survey->out_of_memory |= table_number(table, key) == NONE;
	return table->count != count;
}

static void find_parallel_links(struct builder *builder, const struct flow *flow)
{
	const struct routers *routers = &builder->paths->routers;

	for (unsigned int hop = 1; hop < flow->traced_hops; hop++) {
		uint32_t from = router_at(builder->survey, routers, flow, hop - 1);
		uint32_t to = router_at(builder->survey, routers, flow, hop);
		const struct table_key ends = key_of(PART_LINK, from, to, NONE);

		if (flow->answers[hop] == NONE || !routers->is_inbound[to] ||
		    is_unknown_node(routers, from))
			continue;
		if (insert(builder, &builder->inbound_links,
			   key_of(PART_LINK, from, to, flow->answers[hop])) &&
		    !insert(builder, &builder->joined, ends))
			insert(builder, &builder->parallel, ends);
	}
}

static void add_part(struct builder *builder, struct table_key key)
{
	uint32_t part = table_number(&builder->paths->table, key);

	builder->survey->out_of_memory |= part == NONE;
	for (size_t i = 0; i < builder->count; i++)
		if (builder->parts[i] == part)
			return;
	if (part != NONE)
		builder->parts[builder->count++] = part;
}

static void add_link(struct builder *builder, uint32_t from, uint32_t to, uint32_t address)
{
	if (table_find(&builder->parallel, key_of(PART_LINK, from, to, NONE)) == NONE)
		address = NONE;
	add_part(builder, key_of(PART_LINK, from, to, address));
}

/* How many routers a flow is known to reach. The last link is known even if it loses the trace. */
static unsigned int hops_reached(const struct flow *flow)
{
	unsigned int reached = hops_answered(flow);

	if (!is_dead(flow))
		return flow->traced_hops;
	return reached + 1 == flow->traced_hops && reached > 1 ? flow->traced_hops : reached;
}

static bool has_gap(const struct flow *flow)
{
	for (unsigned int hop = 1; hop < flow->traced_hops && !is_dead(flow); hop++)
		if (flow->answers[hop] == NONE)
			return true;
	return false;
}

static void add_path(struct builder *builder, const struct flow *flow)
{
	const struct routers *routers = &builder->paths->routers;
	unsigned int reached = hops_reached(flow);
	uint32_t node = flow->id.from;

	for (unsigned int hop = 0; hop < reached; hop++) {
		uint32_t next = router_at(builder->survey, routers, flow, hop);

		add_link(builder, node, next, flow->answers[hop]);
		if (!is_unknown_node(routers, next))
			add_part(builder, key_of(PART_ROUTER, next, NONE, NONE));
		node = next;
	}
	if (reached == flow->traced_hops) {
		add_link(builder, node, flow->id.to, NONE);
		return;
	}
	add_link(builder, node, routers->dead_end, NONE);
	/* The routers after the last answer may be silent, and the fault further on. */
	if (builder->has_gaps)
		add_link(builder, routers->dead_end,
			 router_at(builder->survey, routers, flow, flow->traced_hops - 1), NONE);
}

static void find_parts(struct builder *builder, const struct flow *flow)
{
	const struct survey *survey = builder->survey;

	builder->count = 0;
	/* Ports that cannot reach each other are a finding of their own. */
	if (!survey->pairs[flow->pair].has_arrived)
		return;
	if (is_traced(flow)) {
		add_path(builder, flow);
	} else if (!flow->traced_hops || !builder->paths->has_paths[flow->id.from]) {
		add_part(builder, key_of(PART_SENDER, flow->id.from, NONE, NONE));
		add_part(builder, key_of(PART_RECEIVER, flow->id.to, NONE, NONE));
	}
	if (builder->count)
		add_part(builder, key_of(PART_EVERYTHING, NONE, NONE, NONE));
}

static void list_parts(struct builder *builder)
{
	struct survey *survey = builder->survey;
	struct lists *lists = &builder->paths->parts_of_flow;
	size_t room = 0, count = 0;

	for (size_t i = 0; i < survey->flow_count; i++)
		room += 2 * survey->flows[i].traced_hops + 3;
	lists->starts = allocate(survey, survey->flow_count + 1, sizeof(*lists->starts));
	lists->members = allocate(survey, room, sizeof(*lists->members));
	for (size_t i = 0; i < survey->flow_count && lists->starts && lists->members; i++) {
		find_parts(builder, &survey->flows[i]);
		memcpy(lists->members + count, builder->parts, builder->count * sizeof(uint32_t));
		count += builder->count;
		lists->starts[i + 1] = count;
	}
}

static void list_flows(struct survey *survey, struct paths *paths)
{
	size_t total = paths->parts_of_flow.starts[survey->flow_count];
	uint32_t *starts = allocate(survey, paths->part_count + 2, sizeof(*starts));
	uint32_t *members = allocate(survey, total, sizeof(*members));

	paths->flows_of_part = (struct lists){ starts, members };
	if (!starts || !members)
		return;
	for (size_t i = 0; i < total; i++)
		starts[paths->parts_of_flow.members[i] + 2]++;
	for (size_t part = 0; part < paths->part_count; part++)
		starts[part + 2] += starts[part + 1];
	for (uint32_t flow = 0; flow < survey->flow_count; flow++)
		FOR_EACH_IN(part, &paths->parts_of_flow, flow)
			members[starts[*part + 1]++] = flow;
}

bool paths_build(struct survey *survey, struct paths *paths)
{
	struct builder builder = { .survey = survey, .paths = paths };

	paths->has_paths = allocate(survey, survey->probers->port_count, sizeof(bool));
	if (!paths->has_paths || !routers_find(survey, &paths->routers))
		return false;
	for (size_t i = 0; i < survey->flow_count; i++) {
		if (is_traced(&survey->flows[i])) {
			paths->has_paths[survey->flows[i].id.from] = true;
			find_parallel_links(&builder, &survey->flows[i]);
			builder.has_gaps |= has_gap(&survey->flows[i]);
		}
	}
	list_parts(&builder);
	table_free(&builder.parallel);
	table_free(&builder.joined);
	table_free(&builder.inbound_links);

	paths->parts = allocate(survey, paths->table.count, sizeof(*paths->parts));
	if (survey->out_of_memory)
		return false;
	paths->part_count = paths->table.count;
	table_list(&paths->table, (struct table_key *)paths->parts);
	list_flows(survey, paths);
	return !survey->out_of_memory;
}

void paths_free(struct paths *paths)
{
	free(paths->has_paths);
	free(paths->flows_of_part.members);
	free(paths->flows_of_part.starts);
	free(paths->parts_of_flow.members);
	free(paths->parts_of_flow.starts);
	table_free(&paths->table);
	free(paths->parts);
	routers_free(&paths->routers);
}
