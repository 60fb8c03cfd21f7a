/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What all the connections of an analysis share. */
#ifndef CONNECTIONS_CONTEXT_H
#define CONNECTIONS_CONTEXT_H

#include <stdint.h>

#include "hwcnt_analysis.h"
#include "memory.h"

#define NS_PER_MS 1000000ull
#define NO_PSN INT64_MIN

struct context {
	struct memory memory;
	struct timeline *timeline;
	bool keeps_traces;
};

/* The clocks of merged captures, and of CPUs, disagree a little. */
static inline u64 elapsed(u64 from_ns, u64 to_ns)
{
	return to_ns > from_ns ? to_ns - from_ns : 0;
}

#endif
