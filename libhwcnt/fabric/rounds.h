/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Keeps many agents' queries in flight, and at most one to each. */
#ifndef HWCNT_FABRIC_ROUNDS_H
#define HWCNT_FABRIC_ROUNDS_H

#include "agent.h"
#include "transport.h"

/* The low half of a query's id is its agent's index. */
#define MAX_AGENTS 0x10000

/* Runs each agent to its end, and adds to *@datagrams. Returns 0 or the transport's error. */
int poll_agents(struct transport *transport, struct agent *agents, size_t count,
		uint64_t *datagrams);

#endif
