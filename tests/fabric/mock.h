/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A fabric in memory, with a virtual clock: leaves of hosts, each with one cable to a spine. */
#ifndef MOCK_H
#define MOCK_H

#include "fabric/fabric.h"

#define HOSTS_A_LEAF 20
#define MAX_PORTS 64
#define MAX_NODES 1100
#define ROUND_TRIP_NS 100000
#define FIRST_GUID 0x100

struct mock_port {
	struct mock_node *peer;
	uint8_t peer_port;
	uint64_t words_sent;
	uint64_t symbol_errors;
	uint64_t waits;
	uint8_t downs;
	uint16_t discards; /* all at the head of the queue */
	uint32_t uncorrectable;
};

struct mock_node {
	uint16_t lid;
	bool is_switch;
	bool is_silent;
	bool is_unrouted; /* only a directed route reaches it */
	unsigned int asked; /* queries that are still unanswered */
	struct mock_port ports[MAX_PORTS];
};

extern struct mock {
	struct mock_node nodes[MAX_NODES]; /* the hosts, the leaves, and the spine */
	size_t count;
	uint16_t capabilities;
	bool has_wide_errors;
	bool is_noisy; /* forgeries precede each reply, and a copy follows it */
	unsigned int late_every; /* so many replies, one comes after its timeout */
	uint64_t now_ns;
	unsigned int discoveries;
	unsigned int most_asked;
	uint64_t mkey; /* in the last subnet query */
} mock;

/* Starts afresh, and returns a fabric that sweeps it. Node N is called nodeN. */
struct hwcnt_fabric *mock_fabric(size_t hosts);

#endif
