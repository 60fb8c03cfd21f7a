/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the reports of "hwcnt stat --verbs" from the ranks on one host say. */
#ifndef HWCNT_CLUSTER_RANKS_H
#define HWCNT_CLUSTER_RANKS_H

#include "findings/kinds.h"
#include "json/document.h"

/* All texts are owned. */
struct rank_port {
	char *device;
	uint32_t port;
	char *address;
};

/* A QP that gave up on its peer, or waited for it. */
struct complaint {
	char *peer;
	uint64_t time_ns; /* since the epoch, or 0 if unknown */
	bool has_failed;
	bool is_not_ready; /* the peer answered, and had no receive posted */
	bool is_doubtful; /* the rank itself made only a note of its wait */
};

/* A finding that is about the rank itself. */
struct rank_finding {
	enum kind kind;
	enum hwcnt_severity severity;
	char *cause;
	char *text;
	char *advice;
};

struct ranks {
	size_t reports;
	struct rank_port *ports; /* once for each address */
	size_t port_count;
	struct complaint *complaints; /* once for each peer */
	size_t complaint_count;
	struct rank_finding *findings;
	size_t finding_count;
};

/* Adds one report. A fault is left in @document. */
void ranks_load(struct ranks *ranks, struct document *document);
size_t count_rank_ports(const struct ranks *ranks);
void ranks_free(struct ranks *ranks);

#endif
