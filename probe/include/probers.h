/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the planner asks of the ports that probe, and what they answer. The launched hosts and the
 * simulated fabric both give it.
 *
 * Probes are UD sends. A lost one is neither resent nor counted as an error by any card, so loss is
 * seen one way, and "hwcnt check" finds nothing afterwards.
 */
#ifndef HWCNT_PROBE_PROBERS_H
#define HWCNT_PROBE_PROBERS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The routers on a path. */
#define PROBE_MAX_HOPS 9
/* The UDP source ports of one port. */
#define PROBE_MAX_SOURCES 128

struct probe_port {
	const char *host;
	const char *device; /* the name of its rail */
	uint32_t number;
	struct in6_addr address; /* its GID: IPv6, or mapped IPv4 */
	bool is_infiniband;
	uint32_t mtu; /* the largest payload of a probe */
	uint32_t sources; /* from 1. Each gives a flow another UDP source port */
	/* Whether a trace takes a probe's path: those ports are known, and it is no bond. */
	bool is_traceable;
};

/* Probes that take one path, unless the fabric sprays. */
struct probe_flow {
	uint32_t from; /* indexes of ports */
	uint32_t to;
	uint16_t source; /* below the sender's @sources */
};

enum probe_kind {
	PROBE_SMALL,
	PROBE_LARGE, /* of the lower MTU of the two ports */
	PROBE_OTHER_CLASS, /* small, and not in the job's traffic class */
	PROBE_KINDS,
};

#define PROBE_UNKNOWN_HOPS UINT8_MAX

struct probe_burst {
	struct probe_flow flow;
	uint32_t planned[PROBE_KINDS];

	/* A port that is busy sends fewer than were planned. */
	uint32_t sent[PROBE_KINDS];
	uint32_t received[PROBE_KINDS];
	/*
	 * False if either end was silent or restarted, or if the receiver may have had no receive
	 * posted. A missing probe then says nothing of the network.
	 */
	bool is_valid;
	/* The fewest and the most routers that a probe crossed, by its TTL. Or unknown. */
	uint8_t fewest_hops;
	uint8_t most_hops;
};

/* Asks the router at one distance on a flow's path for its address. */
struct probe_trace {
	struct probe_flow flow;
	uint8_t ttl; /* from 1. The planner keeps it within the routers, so no trace reaches a card
		      */
	bool is_other_class;

	bool was_sent;
	bool is_unreachable; /* the answer was not "time exceeded", but that there is no route */
	struct in6_addr router; /* zeros if none answered */
};

enum probe_port_state {
	PROBE_PORT_WORKS,
	PROBE_PORT_BUSY, /* in the last round, so that some of its bursts are not valid */
	PROBE_PORT_SILENT, /* its host has not answered, or has restarted. It takes no further part
			    */
	PROBE_PORT_FAILED, /* it went down, or its verbs failed. Likewise */
};

struct probers {
	const struct probe_port *ports;
	const enum probe_port_state *states; /* of each, after the last call */
	size_t port_count;
	uint32_t packets_per_second; /* the most that a port sends, its traces included */
	uint32_t traces_per_second;

	/*
	 * Each has all ports work at once, evenly over their bursts or in the order of their
	 * traces, for at most @duration_ns. They fill in the answers, and return 0 or a negative
	 * errno. A burst whose address handle cannot be made is valid, with all of it sent and none
	 * received.
	 */
	int (*send)(struct probers *probers, struct probe_burst *bursts, size_t count,
		    uint64_t duration_ns);
	int (*trace)(struct probers *probers, struct probe_trace *traces, size_t count,
		     uint64_t duration_ns);
};

#endif
