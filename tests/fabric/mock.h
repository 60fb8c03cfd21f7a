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

/* PortInfo's codes. */
#define X1 0x01
#define X4 0x02
#define X2 0x10
#define FDR 0x1
#define EDR 0x2
#define HDR 0x4

/* An extended speed of 0 is QDR. */
struct mock_modes {
	uint8_t width, speed;
};

struct mock_port {
	struct mock_modes active, supported, enabled;
	bool is_fdr10;
	bool is_xdr;
	bool is_initializing;
	bool passes_nothing; /* and the routes to LIDs avoid it */
	struct mock_node *peer;
	uint8_t peer_port;
	uint64_t words_sent, words_received;
	uint64_t symbol_errors;
	uint64_t waits;
	uint16_t receive_errors;
	uint8_t recoveries, constraint_errors;
	uint8_t downs;
	uint16_t discards; /* all at the head of the queue */
	uint32_t uncorrectable;
};

struct mock_node {
	uint16_t lid;
	uint16_t model;
	const char *description; /* or NULL */
	bool is_switch;
	bool is_silent; /* and passes no directed route on */
	unsigned int drops; /* so many of its next subnet queries */
	uint16_t ignored; /* an attribute for which it never answers */
	bool is_unrouted; /* only a directed route reaches it */
	unsigned int asked; /* queries that are still unanswered */
	struct mock_port ports[MAX_PORTS];
};

extern struct mock {
	struct mock_node nodes[MAX_NODES]; /* the hosts, the leaves, and the spine */
	size_t count;
	uint16_t capabilities;
	bool has_wide_errors;
	uint16_t fec_mode; /* with 0, no port has PortInfoExtended */
	bool invents_switches; /* each answer of a switch has a new GUID, and 5 ports */
	bool is_noisy; /* forgeries precede each reply, and a copy follows it */
	unsigned int late_every; /* so many replies, one comes after its timeout */
	uint64_t now_ns;
	unsigned int discoveries;
	unsigned int most_asked;
	unsigned int most_subnet_queries; /* under way at once */
	uint64_t mkey; /* in the last subnet query */
} mock;

/* Starts afresh, and returns a fabric that sweeps it. Node N is called nodeN. */
struct hwcnt_fabric *mock_fabric(size_t hosts);
/* The same with no nodes. The first that is added, an adapter, sends the sweeps. */
struct hwcnt_fabric *mock_empty_fabric(void);
struct mock_node *mock_add(bool is_switch);
/* With a link of 4X EDR, which is the most that both ends support. */
void mock_join(struct mock_node *a, uint8_t a_port, struct mock_node *b, uint8_t b_port);
void mock_unplug(struct mock_port *port);
struct mock_port *mock_far_end(const struct mock_port *port);

#endif
