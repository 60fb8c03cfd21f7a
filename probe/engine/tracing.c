// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "tracing.h"

/* Of each port. Its first router is the same for all its flows, unless it is a bond. */
#define FLOWS_TO_FIRST_ROUTER 12
#define REPEATED_FLOWS 3
#define REPEATS 2
/* Routers limit their answers, and a lossy link loses traces too. */
#define RETRIES 4

struct pass {
	struct probe_trace *traces;
	uint32_t *flows;
	size_t count;
};

/*
 * A trace must expire before it reaches a card, so a flow is traced only as far as probes have
 * shown its path to go. One that is dead goes by the others between the same two ports. The way
 * back is no guide, since it may be longer.
 */
static uint8_t safe_hops(const struct survey *survey, const struct flow *flow)
{
	const struct pair *pair = &survey->pairs[flow->pair];
	uint8_t hops = flow->hops;

	if (hops == PROBE_UNKNOWN_HOPS)
		hops = pair->hops;
	if (hops > PROBE_MAX_HOPS || !survey->probers->ports[flow->id.from].is_traceable)
		return 0;
	return hops;
}

static bool is_class_dropped(const struct flow *flow)
{
	return flow->lost[PROBE_SMALL] == flow->sent[PROBE_SMALL] &&
	       flow->lost[PROBE_OTHER_CLASS] < flow->sent[PROBE_OTHER_CLASS];
}

static void add_trace(const struct survey *survey, struct pass *pass, uint32_t index, uint8_t hop)
{
	const struct flow *flow = &survey->flows[index];

	if (pass->traces) {
		pass->flows[pass->count] = index;
		pass->traces[pass->count] = (struct probe_trace){
			.flow = flow->id, .ttl = hop + 1, .is_other_class = is_class_dropped(flow)
		};
	}
	pass->count++;
}

static bool can_trace(const struct survey *survey, const struct flow *flow)
{
	return flow->traced_hops && takes_part(survey, flow->id.from);
}

static void add_unanswered(const struct survey *survey, struct pass *pass, uint32_t *flows_of_port)
{
	for (uint32_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];
		bool asks_first;

		if (!can_trace(survey, flow))
			continue;
		asks_first = flows_of_port[flow->id.from]++ < FLOWS_TO_FIRST_ROUTER;
		for (uint8_t hop = !asks_first; hop < flow->traced_hops; hop++)
			if (flow->answers[hop] == NONE)
				add_trace(survey, pass, i, hop);
	}
}

static void add_repeats(const struct survey *survey, struct pass *pass, uint32_t *flows_of_port)
{
	for (uint32_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];

		if (!can_trace(survey, flow) || flow->traced_hops < 3 || flow->answers[1] == NONE ||
		    flows_of_port[flow->id.from]++ >= REPEATED_FLOWS)
			continue;
		for (int repeat = 0; repeat < REPEATS; repeat++)
			for (uint8_t hop = 1; hop + 1 < flow->traced_hops; hop++)
				add_trace(survey, pass, i, hop);
	}
}

typedef void chooser(const struct survey *survey, struct pass *pass, uint32_t *flows_of_port);

/* @choose is called twice, first only to count. */
static struct pass run_pass(struct survey *survey, chooser *choose, uint64_t duration_ns)
{
	size_t ports = survey->probers->port_count;
	uint32_t *flows_of_port = allocate(survey, 2 * ports, sizeof(*flows_of_port));
	struct pass counted = {}, pass = {};

	if (flows_of_port && !has_failed(survey))
		choose(survey, &counted, flows_of_port);
	pass.traces = allocate(survey, counted.count, sizeof(*pass.traces));
	pass.flows = allocate(survey, counted.count, sizeof(*pass.flows));
	if (counted.count && pass.traces && pass.flows) {
		choose(survey, &pass, flows_of_port + ports);
		survey->error = survey->probers->trace(survey->probers, pass.traces, pass.count,
						       duration_ns);
	}
	if (survey->error)
		pass.count = 0;
	for (size_t i = 0; i < pass.count; i++)
		survey->traces += pass.traces[i].was_sent;
	free(flows_of_port);
	return pass;
}

static void free_pass(struct pass *pass)
{
	free(pass->flows);
	free(pass->traces);
}

/* A router that has no route answers for every later hop too, and then is not that hop. */
static uint32_t answer_of(struct survey *survey, const struct probe_trace *trace)
{
	struct table_key key;
	uint32_t index;

	if (!trace->was_sent || trace->is_unreachable || IN6_IS_ADDR_UNSPECIFIED(&trace->router))
		return NONE;
	memcpy(&key, &trace->router, sizeof(key));
	index = table_number(&survey->address_table, key);
	survey->out_of_memory |= index == NONE;
	return index;
}

static void take_answers(struct survey *survey, const struct pass *pass)
{
	for (size_t i = 0; i < pass->count; i++) {
		const struct probe_trace *trace = &pass->traces[i];
		struct flow *flow = &survey->flows[pass->flows[i]];

		flow->asked |= trace->was_sent << (trace->ttl - 1);
		flow->answers[trace->ttl - 1] = answer_of(survey, trace);
	}
}

/* A route that changes meanwhile moves a few flows, and spraying moves most. */
static bool shows_spraying(struct survey *survey, const struct pass *pass)
{
	size_t flows = 0, moved = 0;
	bool has_answer = false, has_moved = false;

	for (size_t i = 0; i < pass->count; i++) {
		uint32_t answer = answer_of(survey, &pass->traces[i]);
		uint32_t earlier = survey->flows[pass->flows[i]].answers[pass->traces[i].ttl - 1];

		has_answer |= answer != NONE && earlier != NONE;
		has_moved |= answer != NONE && earlier != NONE && answer != earlier;
		if (i + 1 < pass->count && pass->flows[i + 1] == pass->flows[i])
			continue;
		flows += has_answer;
		moved += has_moved;
		has_answer = has_moved = false;
	}
	return moved && 10 * moved >= flows;
}

static void list_addresses(struct survey *survey)
{
	survey->addresses = allocate(survey, survey->address_table.count, sizeof(struct in6_addr));
	if (!survey->addresses)
		return;
	survey->address_count = survey->address_table.count;
	table_list(&survey->address_table, (struct table_key *)survey->addresses);
}

/* Which leaf a flow from such a port goes to is not known, and so neither is its path. */
static void forget_ports_with_two_leaves(struct survey *survey)
{
	size_t ports = survey->probers->port_count;
	uint32_t *gateways = allocate(survey, ports, sizeof(*gateways));

	survey->gateways = gateways;
	if (!gateways)
		return;
	for (size_t port = 0; port < ports; port++)
		gateways[port] = survey->probers->ports[port].is_traceable ? NONE : ANY_GATEWAY;
	for (size_t i = 0; i < survey->flow_count; i++) {
		const struct flow *flow = &survey->flows[i];
		uint32_t *gateway = &gateways[flow->id.from];

		if (*gateway == NONE)
			*gateway = flow->answers[0];
		else if (flow->answers[0] != NONE && flow->answers[0] != *gateway)
			*gateway = ANY_GATEWAY;
	}
	for (size_t i = 0; i < survey->flow_count; i++)
		if (!has_one_leaf(survey, survey->flows[i].id.from))
			survey->flows[i].traced_hops = 0;
}

void trace_flows(struct survey *survey, uint64_t duration_ns)
{
	uint64_t short_ns = duration_ns / 3 / (RETRIES + 1);
	struct pass pass;

	for (size_t i = 0; i < survey->flow_count; i++)
		survey->flows[i].traced_hops = safe_hops(survey, &survey->flows[i]);
	for (int attempt = 0; attempt <= RETRIES; attempt++) {
		pass = run_pass(survey, add_unanswered, attempt ? short_ns : duration_ns * 2 / 3);
		take_answers(survey, &pass);
		free_pass(&pass);
	}
	pass = run_pass(survey, add_repeats, short_ns);
	survey->is_sprayed = shows_spraying(survey, &pass);
	free_pass(&pass);
	list_addresses(survey);
	forget_ports_with_two_leaves(survey);
}
