/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What is kept for drawing: sums over time, and a sample of each connection's packets. */
#ifndef CONNECTIONS_TIMELINE_H
#define CONNECTIONS_TIMELINE_H

#include "hwcnt_analysis.h"
#include "memory.h"

/* It starts at the time of the first call. */
void timeline_add(struct timeline *timeline, u64 time_ns, enum timeline_series series, u64 amount);

/* Each mark is thinned by itself, so that a rare NAK outlasts the many ordinary packets. */
struct trace {
	LIST_OF(struct trace_point) points;
	u32 granted; /* the points that it may have beyond those that every trace may */
	u32 seen[TRACE_MARKS];
	u8 halvings[TRACE_MARKS];
};

void trace_add(struct trace *trace, struct memory *memory, struct trace_point point);

#endif
