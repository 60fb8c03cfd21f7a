// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "hosts.h"
#include "rounds.h"
#include "util/container.h"
#include "util/nanoseconds.h"

/* For the last probes. A card's completion of a send says only that the packet has left. */
#define FLIGHT_NS (NS_PER_SECOND / 4)

/* The indexes of the bursts or traces of each port, in their order. */
struct grouping {
	size_t *starts; /* for each port, and one more */
	uint32_t *indexes;
};

struct round {
	/* One of these is NULL. */
	struct probe_burst *bursts;
	struct probe_trace *traces;
	size_t count;
	struct grouping by_sender;
	struct grouping by_receiver;
};

static uint32_t port_of(const struct round *round, size_t index, bool is_sender)
{
	const struct probe_flow *flow =
		round->bursts ? &round->bursts[index].flow : &round->traces[index].flow;

	return is_sender ? flow->from : flow->to;
}

/* Returns false if memory runs out. */
static bool group(struct cluster *cluster, struct round *round, bool is_sender)
{
	struct grouping *grouping = is_sender ? &round->by_sender : &round->by_receiver;
	size_t ports = cluster->probers.port_count;
	size_t *starts = cluster_allocate(cluster, ports, sizeof(*starts));
	uint32_t *indexes = cluster_allocate(cluster, round->count, sizeof(*indexes));

	*grouping = (struct grouping){ starts, indexes };
	if (!starts || !indexes)
		return false;
	for (size_t i = 0; i < round->count; i++)
		starts[port_of(round, i, is_sender)]++;
	for (size_t port = 0; port < ports; port++)
		starts[port + 1] += starts[port];
	for (size_t i = round->count; i--;)
		indexes[--starts[port_of(round, i, is_sender)]] = i;
	return true;
}

static int finish_round(const struct cluster *cluster, struct round *round)
{
	free(round->by_sender.starts);
	free(round->by_sender.indexes);
	free(round->by_receiver.starts);
	free(round->by_receiver.indexes);
	return cluster->is_out_of_memory ? -ENOMEM : 0;
}

/* A host's ports follow each other, and so do the indexes of their work. */
static const uint32_t *work_of(const struct round *round, const struct host *host, size_t *count)
{
	const size_t *starts = round->by_sender.starts + host->range.first;

	*count = starts[host->range.count] - starts[0];
	return round->by_sender.indexes + starts[0];
}

static void put_work(struct writer *part, const struct round *round, const struct host *host)
{
	size_t count;
	const uint32_t *work = work_of(round, host, &count);

	put_number(part, count);
	for (size_t i = 0; i < count; i++) {
		if (round->bursts)
			put_burst(part, &host->range, &round->bursts[work[i]]);
		else
			put_trace(part, &host->range, &round->traces[work[i]]);
	}
}

static void give_order(struct cluster *cluster, enum message_type type, const struct round *round,
		       uint64_t duration_ns)
{
	struct writer order = {}, part = {};

	put_number(&order, type);
	put_number(&order, duration_ns);
	for (size_t i = 0; i < cluster->request->count; i++) {
		const struct host *host = &cluster->hosts[i];

		if (!host->is_dismissed && type == MESSAGE_COUNT)
			put_number(&part, 0);
		else if (!host->is_dismissed)
			put_work(&part, round, host);
		put_part(&order, &part);
	}
	free(part.data);
	cluster_broadcast(cluster, &order);
}

static void get_states(struct cluster *cluster, struct host *host, struct reader *answer)
{
	for (uint32_t i = 0; i < host->range.count; i++) {
		enum probe_port_state *state = &cluster->states[host->range.first + i];
		struct prober_port told = host->ports[i].told;

		get_state(answer, &told);
		if (answer->has_failed || *state == PROBE_PORT_FAILED)
			continue;
		*state = told.state;
		host->ports[i].told = told;
		host->ports[i].was_busy |= told.state == PROBE_PORT_BUSY;
	}
}

static void add_received(const struct round *round, const struct prober_count *count)
{
	const size_t *starts = round->by_receiver.starts + count->flow.to;

	for (size_t at = starts[0]; at < starts[1]; at++) {
		struct probe_burst *burst = &round->bursts[round->by_receiver.indexes[at]];

		if (burst->flow.from != count->flow.from ||
		    burst->flow.source != count->flow.source)
			continue;
		memcpy(burst->received, count->received, sizeof(burst->received));
		burst->fewest_hops = count->fewest_hops;
		burst->most_hops = count->most_hops;
	}
}

static void read_counts(struct cluster *cluster, struct host *host, struct reader *answer,
			void *context)
{
	const struct round *round = context;
	size_t count;
	const uint32_t *work = work_of(round, host, &count);

	get_states(cluster, host, answer);
	for (size_t i = 0; i < count; i++)
		get_sent(answer, &round->bursts[work[i]]);
	while (answer->size && !answer->has_failed) {
		struct prober_count received;

		get_received(answer, &host->range, &received);
		if (!answer->has_failed)
			add_received(round, &received);
	}
}

/* A sender that is busy still knows what it has sent. A receiver does not know what it missed. */
static void decide_validity(const struct cluster *cluster, struct probe_burst *burst)
{
	enum probe_port_state sender = cluster->states[burst->flow.from];
	enum probe_port_state receiver = cluster->states[burst->flow.to];

	burst->is_valid &= receiver == PROBE_PORT_WORKS &&
			   (sender == PROBE_PORT_WORKS || sender == PROBE_PORT_BUSY);
	if (receiver == PROBE_PORT_SILENT)
		burst->fewest_hops = burst->most_hops = PROBE_UNKNOWN_HOPS;
}

int send_on_hosts(struct probers *probers, struct probe_burst *bursts, size_t count,
		  uint64_t duration_ns)
{
	struct cluster *cluster = CONTAINER_OF(probers, struct cluster, probers);
	struct round round = { .bursts = bursts, .count = count };

	if (!group(cluster, &round, true) || !group(cluster, &round, false))
		return finish_round(cluster, &round);
	give_order(cluster, MESSAGE_SEND, &round, duration_ns);
	cluster_collect(cluster, MESSAGE_SEND, duration_ns + PROBER_MOST_OVERTIME_NS, NULL, NULL);
	cluster_pause(cluster, FLIGHT_NS);
	give_order(cluster, MESSAGE_COUNT, &round, 0);
	cluster_collect(cluster, MESSAGE_COUNT, 0, read_counts, &round);
	for (size_t i = 0; i < count; i++)
		decide_validity(cluster, &bursts[i]);
	return finish_round(cluster, &round);
}

static void read_routers(struct cluster *cluster, struct host *host, struct reader *answer,
			 void *context)
{
	const struct round *round = context;
	size_t count;
	const uint32_t *work = work_of(round, host, &count);

	get_states(cluster, host, answer);
	for (size_t i = 0; i < count; i++)
		get_router(answer, &round->traces[work[i]]);
}

int trace_on_hosts(struct probers *probers, struct probe_trace *traces, size_t count,
		   uint64_t duration_ns)
{
	struct cluster *cluster = CONTAINER_OF(probers, struct cluster, probers);
	struct round round = { .traces = traces, .count = count };

	if (!group(cluster, &round, true))
		return finish_round(cluster, &round);
	give_order(cluster, MESSAGE_TRACE, &round, duration_ns);
	cluster_collect(cluster, MESSAGE_TRACE, duration_ns + PROBER_MOST_OVERTIME_NS, read_routers,
			&round);
	for (size_t i = 0; i < count; i++)
		traces[i].was_sent &= cluster->states[traces[i].flow.from] != PROBE_PORT_SILENT;
	return finish_round(cluster, &round);
}
