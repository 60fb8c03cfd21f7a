/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Learns the routers on each flow's path. */
#ifndef HWCNT_PROBE_TRACING_H
#define HWCNT_PROBE_TRACING_H

#include "survey.h"

/* Traces all flows whose length is known, and finds out whether the fabric sprays. */
void trace_flows(struct survey *survey, uint64_t duration_ns);

/* Whether a trace was sent to each router of the path but the first, which is the port's leaf. */
static inline bool is_traced(const struct flow *flow)
{
	return flow->traced_hops && (flow->asked | 1) == (1 << flow->traced_hops) - 1;
}

/* The routers up to the last that has answered. The first needs no answer, since it is the leaf. */
static inline unsigned int hops_answered(const struct flow *flow)
{
	unsigned int hops = flow->traced_hops;

	while (hops > 1 && flow->answers[hops - 1] == NONE)
		hops--;
	return hops;
}

#endif
