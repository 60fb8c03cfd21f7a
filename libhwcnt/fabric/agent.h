/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What a sweep asks of one LID, one query after another: a switch, or one port of an adapter.
 * Counters do not say whose they are, so the last query is for the GUID that has the LID.
 */
#ifndef HWCNT_FABRIC_AGENT_H
#define HWCNT_FABRIC_AGENT_H

#include "mad/port_info.h"
#include "model/cables.h"
#include "readings.h"
#include "rounds.h"

enum step {
	STEP_CAPABILITIES,
	STEP_SUM,
	/* For each port. */
	STEP_EXTENDED,
	STEP_COUNTERS,
	STEP_DISCARDS,
	STEP_FEC_MODE,
	STEP_FEC,
	/* For each port's number, linked or not. */
	STEP_LINK,
	STEP_FDR10,
	STEP_IDENTITY,
	/* After two losses: whether the node is there, and at which LID. */
	STEP_SEARCH,
	STEP_DONE,
};

struct agent {
	struct task task;
	struct hwcnt_port *ports; /* of the sweep */
	struct readings *readings; /* for each of those */
	size_t port_count;
	bool has_route;
	bool checks_links;
	bool tries_other_cable; /* in its search */
	bool is_following_up;

	enum step step;
	size_t position; /* an index of @ports, or for STEP_LINK a port's number */
	unsigned int losses;
	unsigned int skipped; /* a bit for each step */
	bool uses_rs_fec;
	struct port_info link; /* at @position */
	const char *silence;
	bool has_changed; /* so that the topology is out of date */
};

void agent_start(struct agent *agent);
/*
 * Each cable is checked at one end. If that was a silent node's, this has a finished agent check
 * its own, which tells a switch that has gone from one that has hung.
 */
void agent_follow_up(struct agent *agent);
/* Has an agent that did not answer look again, if @route is a new one. Returns whether it is. */
bool agent_search_by(struct agent *agent, const struct route *route);

extern const struct task_kind agent_kind;

#endif
