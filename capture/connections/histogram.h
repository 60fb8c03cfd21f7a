/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Latencies, in buckets that are a thirty-second of their value wide. Empty when zeroed. */
#ifndef CONNECTIONS_HISTOGRAM_H
#define CONNECTIONS_HISTOGRAM_H

#include "hwcnt_analysis.h"
#include "memory.h"

struct bucket {
	u64 number : 12;
	u64 count : 52;
};

struct histogram {
	LIST_OF(struct bucket) buckets; /* those in use, in order */
	u64 min, max;
};

void histogram_add(struct histogram *histogram, struct memory *memory, u64 ns);
struct latencies histogram_summarize(const struct histogram *histogram);

#endif
