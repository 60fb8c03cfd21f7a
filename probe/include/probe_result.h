/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs the rounds of probing on any probers, and tells what they have shown. */
#ifndef HWCNT_PROBE_RESULT_H
#define HWCNT_PROBE_RESULT_H

#include <hwcnt.h>

#include "probers.h"

#define PROBE_DEFAULT_DURATION_NS UINT64_C(20000000000)
#define PROBE_DEFAULT_PACKETS_PER_SECOND 2000
#define PROBE_DEFAULT_TRACES_PER_SECOND 100

struct probe_options {
	uint64_t duration_ns;
	bool crosses_rails;
	/* The traffic classes, only for the findings' texts. */
	uint8_t job_class;
	uint8_t other_class;
	/* May be NULL, and may return NULL. The name must last as long as the result. */
	const char *(*name_of)(const char *address, void *argument);
	void *argument;
};

enum probe_node_type {
	PROBE_NODE_PORT,
	PROBE_NODE_ROUTER,
	PROBE_NODE_UNKNOWN, /* any of the routers that do not answer, or among which packets spray
			     */
};

struct probe_node {
	enum probe_node_type type;
	const char *name; /* such as "gpu01 mlx5_0/1", a name of @name_of, or an address */
	const char **addresses; /* up to a NULL. A router has all that are known to be its own */
	uint32_t tier; /* 0 for a port, and 1 for a leaf */
};

/* One direction. The counts are of whole paths, so they include the loss on other links. */
struct probe_link {
	uint32_t from; /* indexes of nodes. The first nodes are the ports, in their order */
	uint32_t to;
	uint64_t sent;
	uint64_t lost;
	bool is_blamed; /* by a finding, perhaps as one of several */
	double loss; /* its own, if it is blamed */
};

/* One direction, in the job's class. Only valid bursts count. */
struct probe_pair {
	uint32_t from; /* indexes of ports */
	uint32_t to;
	uint64_t sent;
	uint64_t lost;
};

struct probe_coverage {
	size_t ports; /* that have been judged */
	size_t lone_ports; /* with no other on their rail */
	size_t unjudged_ports; /* silent, failed or busy, or with no peer that was not */
	size_t untraced_ports; /* judged, but with no known path */
	size_t routers;
	size_t links; /* between routers that answer, each direction apart */
	/* Not if the traces may show one as several. That figure then means nothing. */
	bool has_router_count;
	bool has_link_count;
	uint64_t probes;
	uint64_t traces;
	bool has_all_pairs; /* of each rail, and not a sample */
	bool is_sprayed;
	bool has_silent_routers;
	bool has_two_leaves; /* on some rail, where an uplink that is down may not show */
	/* The least loss that would be found 19 times in 20: on the median link, and on each. */
	double typical_least_loss;
	double least_loss;
};

struct probe_result {
	struct probe_node *nodes;
	size_t node_count;
	struct probe_link *links;
	size_t link_count;
	struct probe_pair *pairs;
	size_t pair_count;
	struct probe_coverage coverage;
};

/*
 * Adds to @findings, which the caller finishes. Returns 0 or a negative errno. The ports of one
 * rail should be in the order of their hosts' names, since neighbours tend to share a leaf.
 */
int probe_run(struct probers *probers, const struct probe_options *options,
	      struct hwcnt_findings *findings, struct probe_result **result);
void probe_result_free(struct probe_result *result);

#endif
