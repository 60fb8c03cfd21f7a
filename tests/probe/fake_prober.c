// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake_prober.h"

#define SOURCES 4

struct prober fake_prober(struct fake_network *network, uint8_t host)
{
	struct prober prober = { .network = network, .port_count = FAKE_PORTS };

	for (uint8_t i = 0; i < FAKE_PORTS; i++) {
		prober.ports[i] = (struct prober_port){
			.number = 1,
			.address = { .gid.s6_addr = { 0xfd, [14] = i, [15] = host },
				     .qp_number = 17,
				     .mtu = 1024 },
			.sources = SOURCES,
			.is_traceable = true,
		};
		snprintf(prober.ports[i].device, sizeof(prober.ports[i].device), "card%u", i);
	}
	return prober;
}

size_t prober_port_count(const struct prober *prober)
{
	return prober->port_count;
}

const struct prober_port *prober_port(const struct prober *prober, size_t port)
{
	return &prober->ports[port];
}

size_t prober_skip_count(const struct prober *prober)
{
	return *prober->skip.device != '\0';
}

const struct prober_skip *prober_skip(const struct prober *prober, size_t skip)
{
	return &prober->skip;
}

int prober_join(struct prober *prober, const struct prober_run *run, uint32_t first_index)
{
	prober->first = first_index;
	return 0;
}

int prober_add_peer(struct prober *prober, uint32_t index, const struct prober_address *address)
{
	if (IN6_IS_ADDR_UNSPECIFIED(&address->gid) || IN6_IS_ADDR_MULTICAST(&address->gid))
		abort();
	return 0;
}

int prober_start_round(struct prober *prober, uint32_t round)
{
	struct fake_network *network = prober->network;

	prober->round = round;
	for (size_t i = 0; network && i < prober->port_count; i++) {
		network->rounds[prober->first + i] = round;
		memset(network->received[prober->first + i], 0, sizeof(*network->received));
	}
	return 0;
}

static void require_own(const struct prober *prober, const struct probe_flow *flow)
{
	if (flow->from - prober->first >= prober->port_count)
		abort();
}

int prober_start_sending(struct prober *prober, struct probe_burst *bursts, size_t count,
			 uint64_t duration_ns)
{
	struct fake_network *network = prober->network;

	for (struct probe_burst *burst = bursts; burst < bursts + count; burst++) {
		const struct probe_flow *flow = &burst->flow;

		require_own(prober, flow);
		memcpy(burst->sent, burst->planned, sizeof(burst->sent));
		burst->is_valid = true;
		if (network && network->rounds[flow->to] == prober->round)
			memcpy(network->received[flow->to][flow->from][flow->source], burst->sent,
			       sizeof(burst->sent));
	}
	prober->is_working = true;
	return 0;
}

/* Each rail has one router. */
int prober_start_tracing(struct prober *prober, struct probe_trace *traces, size_t count,
			 uint64_t duration_ns)
{
	for (struct probe_trace *trace = traces; trace < traces + count; trace++) {
		require_own(prober, &trace->flow);
		trace->was_sent = true;
		trace->router = prober->ports[trace->flow.from - prober->first].address.gid;
		trace->router.s6_addr[15] = 0xfe;
	}
	prober->is_working = true;
	return 0;
}

static size_t take_counts_of(const struct prober *prober, uint32_t port, uint32_t divisor,
			     struct prober_count *counts)
{
	size_t count = 0;

	for (uint32_t from = 0; from < FAKE_MOST_PORTS; from++) {
		for (uint16_t source = 0; source < SOURCES; source++) {
			const uint32_t *received = prober->network->received[port][from][source];

			if (!received[PROBE_SMALL])
				continue;
			counts[count] = (struct prober_count){ .flow = { from, port, source },
							       .fewest_hops = 1,
							       .most_hops = 1 };
			for (int kind = 0; kind < PROBE_KINDS; kind++)
				counts[count].received[kind] = received[kind] / divisor;
			count++;
		}
	}
	return count;
}

int prober_take_counts(struct prober *prober, struct prober_count **counts, size_t *count)
{
	bool is_bad = prober->bad_round && prober->round >= prober->bad_round;

	*count = 0;
	*counts = calloc((size_t)FAKE_PORTS * FAKE_MOST_PORTS * SOURCES, sizeof(**counts));
	if (!*counts)
		return -ENOMEM;
	if (is_bad)
		prober->ports[0].state = prober->bad_state;
	for (size_t i = 0; prober->network && i < prober->port_count; i++)
		*count += take_counts_of(prober, prober->first + i, is_bad && !i ? 2 : 1,
					 *counts + *count);
	return 0;
}

int prober_wait(struct prober *prober, int fd, uint64_t timeout_ns)
{
	bool was_working = prober->is_working;

	prober->is_working = false;
	return was_working ? PROBER_DONE : PROBER_READABLE;
}
