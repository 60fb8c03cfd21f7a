/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the two sides say to each other. Both are of one release, and neither trusts the other.
 *
 * An agent speaks first, and then answers each order once. The next order comes when all have
 * answered, so no port sends before all receive, and none counts before all have sent. An order
 * has a part for each host. An empty one, or none, dismisses that host.
 */
#ifndef HWCNT_EXCHANGE_MESSAGES_H
#define HWCNT_EXCHANGE_MESSAGES_H

#include <prober.h>

#include "wire.h"

#define MOST_PORTS_OF_HOST 1024

/* Each message starts with its type. An answer has that of its order. */
enum message_type {
	/* Only an answer: a random number, the host's ports, and those that it has skipped. */
	MESSAGE_PORTS,
	/* The run, and each host's random number and addresses. The agent starts to receive. */
	MESSAGE_JOIN,
	/* A duration, and bursts. */
	MESSAGE_SEND,
	/* The answer: the ports' states, what was sent and what came. The next round has begun. */
	MESSAGE_COUNT,
	/* A duration, and traces. The answer: the ports' states, and the routers. */
	MESSAGE_TRACE,
};

/* The ports of one host, among those of all. */
struct port_range {
	uint32_t first;
	uint32_t count;
	uint32_t total;
};

void put_address(struct writer *writer, const struct prober_address *address);
void get_address(struct reader *reader, struct prober_address *address);
void put_port(struct writer *writer, const struct prober_port *port);
void get_port(struct reader *reader, struct prober_port *port);
void put_skip(struct writer *writer, const struct prober_skip *skip);
void get_skip(struct reader *reader, struct prober_skip *skip);
void put_state(struct writer *writer, const struct prober_port *port);
void get_state(struct reader *reader, struct prober_port *port);
void put_run(struct writer *writer, const struct prober_run *run);
void get_run(struct reader *reader, struct prober_run *run);

/* The orders, which are from a port of @own. */
void put_burst(struct writer *writer, const struct port_range *own,
	       const struct probe_burst *burst);
void get_burst(struct reader *reader, const struct port_range *own, struct probe_burst *burst);
void put_trace(struct writer *writer, const struct port_range *own,
	       const struct probe_trace *trace);
void get_trace(struct reader *reader, const struct port_range *own, struct probe_trace *trace);

/* Their answers, which come in the same order. */
void put_sent(struct writer *writer, const struct probe_burst *burst);
void get_sent(struct reader *reader, struct probe_burst *burst);
void put_router(struct writer *writer, const struct probe_trace *trace);
void get_router(struct reader *reader, struct probe_trace *trace);

/* Of a flow to a port of @own. */
void put_received(struct writer *writer, const struct port_range *own,
		  const struct prober_count *count);
void get_received(struct reader *reader, const struct port_range *own, struct prober_count *count);

#endif
