/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A simulated Clos of two or three tiers with ECMP, for the real planner and inference. */
#ifndef CLOS_H
#define CLOS_H

#include "probe_result.h"

#define CLOS_ANY UINT32_MAX
#define CLOS_MOST_FAULTS 32
#define CLOS_MOST_LINKS 8

enum clos_answers {
	CLOS_ONE_ADDRESS,
	CLOS_INBOUND_ADDRESS,
	CLOS_OUTBOUND_ADDRESS, /* of the port that the answer leaves by, as in Linux by default */
};

/* Nodes are numbered in this order: hosts, leaves, spines, cores. */
struct clos_link {
	uint32_t from;
	uint32_t to;
	uint32_t lane; /* among parallel links */
};

struct clos_fault {
	struct clos_link link; /* a member may be CLOS_ANY */
	double loss[PROBE_KINDS];
	uint32_t one_flow_in; /* 0 if it hits them all */
};

struct clos {
	struct probers probers;

	const struct mesh *mesh; /* if not NULL, it stands for the next six */
	uint32_t pods;
	uint32_t leaves; /* in each pod */
	uint32_t spines; /* in each pod */
	uint32_t cores; /* above each spine of a pod */
	uint32_t hosts; /* on each leaf */
	uint32_t lanes; /* between a leaf and a spine. 0 is 1 */
	uint32_t rails; /* the ports of a host, which follow each other. 0 is 1 */
	enum clos_answers answers;
	bool has_one_gateway_address;
	bool sprays;
	bool is_untraceable;
	bool hides_bonds; /* a host of the mesh that has two cables does not say so */
	bool is_infiniband;
	double background; /* the loss of each link */
	double lost_answers;
	uint64_t seed;

	struct clos_fault faults[CLOS_MOST_FAULTS];
	size_t fault_count;
	/* Each of these is 0 for none, so node 0 cannot have it. */
	uint32_t silent_router; /* or CLOS_ANY */
	struct clos_link unrouted; /* a leaf's uplink that is down, and that routing avoids */
	struct clos_link apart; /* the first leaf has no route to the second, or to any */
	uint32_t deaf_host; /* its card discards the probes that reach it */
	uint32_t busy_host;
	uint32_t dying_host; /* it falls silent after the first rounds */
	uint32_t slow_rate; /* the packets a second that a port really manages, or 0 for all */
	uint32_t slow_traces; /* the same for its traces */
	uint64_t absent_hosts; /* a bit for each of the first hosts that never takes part */
	uint32_t stalls_after; /* each port sends only so many probes, or 0 */

	/* If not NULL, it sees each burst with its path. */
	void (*watch)(void *argument, const struct probe_burst *burst, const struct clos_link *path,
		      size_t length);
	void *argument;

	uint64_t traces_at_cards;
	uint64_t most_packets; /* that a port has sent */
	double simulation_ns; /* the CPU time of the fabric itself */

	struct probe_port *ports;
	enum probe_port_state *states;
	struct clos_names *names;
	uint64_t *packets;
	uint64_t elapsed_ns;
};

uint32_t clos_host_count(const struct clos *clos);
uint32_t clos_leaf(const struct clos *clos, uint32_t index);
uint32_t clos_spine(const struct clos *clos, uint32_t index);
uint32_t clos_random(struct clos *clos, uint32_t limit);
/* Of any tier, in either direction. */
struct clos_link clos_random_link(struct clos *clos);
void clos_add_loss(struct clos *clos, struct clos_link link, double loss);

/* Probes for the default time. Aborts if that fails. The caller frees both results. */
struct hwcnt_findings *clos_probe(struct clos *clos, struct probe_result **result);
/* Whether @link is among those of @finding, with no address of another node at either end. */
bool clos_is_named(const struct hwcnt_finding *finding, struct clos_link link);
/* The node that has all of @addresses, or CLOS_ANY. */
uint32_t clos_node_of(const char *const *addresses);

#endif
