/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What one run has planned and measured. A step that runs out of memory notes it, and does less. */
#ifndef HWCNT_PROBE_SURVEY_H
#define HWCNT_PROBE_SURVEY_H

#include <stdlib.h>

#include "probe_result.h"
#include "table.h"

#define NONE UINT32_MAX
/* Of a port that has several leaves, or that cannot be traced from and so may have. */
#define ANY_GATEWAY (NONE - 1)

struct counts {
	uint64_t sent;
	uint64_t lost;
};

struct pair {
	uint32_t from;
	uint32_t to;
	uint32_t reverse; /* the index of that pair */
	uint16_t first_source;
	uint16_t flows;
	uint8_t hops; /* the fewest that any of its probes crossed, or PROBE_UNKNOWN_HOPS */
	bool has_arrived; /* any probe, of any kind */
};

struct flow {
	struct probe_flow id;
	uint32_t pair;
	uint32_t sent[PROBE_KINDS];
	uint32_t lost[PROBE_KINDS];
	uint8_t hops; /* by its own probes, or PROBE_UNKNOWN_HOPS */
	uint8_t traced_hops; /* the routers that it is taken to cross. 0 if it is not traced */
	uint16_t asked; /* a bit for each of those that a trace was sent to */
	uint32_t answers[PROBE_MAX_HOPS]; /* indexes of addresses, or NONE */
};

struct survey {
	struct probers *probers;
	const struct probe_options *options;
	bool out_of_memory;
	int error; /* of the probers */

	uint32_t *rails; /* of each port, as the index of its first port */
	bool has_all_pairs;
	struct pair *pairs;
	size_t pair_count;
	struct flow *flows;
	size_t flow_count;

	struct in6_addr *addresses; /* that routers have answered from */
	size_t address_count;
	struct table address_table;
	uint32_t *gateways; /* of each port: its first router's address, NONE or ANY_GATEWAY */
	bool is_sprayed;
	uint64_t probes;
	uint64_t traces;
};

static inline bool has_failed(const struct survey *survey)
{
	return survey->out_of_memory || survey->error;
}

/* Zeroed. Returns NULL only after it has noted that memory ran out. */
static inline void *allocate(struct survey *survey, size_t count, size_t size)
{
	void *array = calloc(count + 1, size);

	survey->out_of_memory |= !array;
	return array;
}

static inline bool takes_part(const struct survey *survey, uint32_t port)
{
	enum probe_port_state state = survey->probers->states[port];

	return state == PROBE_PORT_WORKS || state == PROBE_PORT_BUSY;
}

static inline bool has_one_leaf(const struct survey *survey, uint32_t port)
{
	return survey->gateways[port] != ANY_GATEWAY;
}

static inline uint64_t flow_sent(const struct flow *flow)
{
	return (uint64_t)flow->sent[PROBE_SMALL] + flow->sent[PROBE_LARGE] +
	       flow->sent[PROBE_OTHER_CLASS];
}

static inline uint64_t flow_lost(const struct flow *flow)
{
	return (uint64_t)flow->lost[PROBE_SMALL] + flow->lost[PROBE_LARGE] +
	       flow->lost[PROBE_OTHER_CLASS];
}

/* With fewer valid probes in the job's class, a pair may only have been unlucky. */
#define FEWEST_PROBES_OF_DEAD_PAIR 16

static inline bool is_dead(const struct flow *flow)
{
	return flow_sent(flow) && flow_lost(flow) == flow_sent(flow);
}

#endif
