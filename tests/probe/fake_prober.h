/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* prober.h with no card, for the agent's side of the exchange. Only one may be called at a time. */
#ifndef FAKE_PROBER_H
#define FAKE_PROBER_H

#include <prober.h>

#define FAKE_PORTS 2
#define FAKE_MOST_PORTS 16

/* What has come to each port in its round, from each other port and source. */
struct fake_network {
	uint32_t rounds[FAKE_MOST_PORTS];
	uint32_t received[FAKE_MOST_PORTS][FAKE_MOST_PORTS][PROBE_MAX_SOURCES][PROBE_KINDS];
};

struct prober {
	struct fake_network *network; /* NULL if nothing arrives */
	struct prober_port ports[FAKE_PORTS];
	size_t port_count;
	struct prober_skip skip;
	/* From @bad_round on, the first port gets half of its probes, and is in @bad_state. */
	uint32_t bad_round;
	enum probe_port_state bad_state;

	uint32_t first;
	uint32_t round;
	bool is_working;
};

/* Its ports are card0/1 and card1/1. */
struct prober fake_prober(struct fake_network *network, uint8_t host);

#endif
