/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The buckets of sizes and latencies. */
#ifndef HWCNT_RECORDS_HISTOGRAM_H
#define HWCNT_RECORDS_HISTOGRAM_H

#include <stdint.h>

/* Bucket 0 has the empty messages, and bucket N those from 2^(N-1) to 2^N - 1 bytes. */
#define SIZE_BUCKETS 33

static inline unsigned int size_bucket(uint32_t bytes)
{
	return 63 - __builtin_clzll(2 * (uint64_t)bytes + 1);
}

/* The fewest bytes that fall into @bucket. */
static inline uint64_t size_bucket_start(unsigned int bucket)
{
	return (UINT64_C(1) << bucket) / 2;
}

/* Each power of two is cut into four, so a bucket's middle is within 12.5% of all that it holds. */
#define LATENCY_STEP_BITS 2
#define LATENCY_STEPS (1 << LATENCY_STEP_BITS)
/* The last starts near 2^44 ticks, which is over an hour. */
#define LATENCY_BUCKETS (43 * LATENCY_STEPS)

static inline unsigned int latency_bucket(uint64_t ticks)
{
	unsigned int shift = 63 - __builtin_clzll(ticks | LATENCY_STEPS) - LATENCY_STEP_BITS;
	uint64_t bucket = (uint64_t)shift * LATENCY_STEPS + (ticks >> shift);

	return bucket < LATENCY_BUCKETS ? bucket : LATENCY_BUCKETS - 1;
}

/* The fewest ticks that fall into @bucket. */
static inline uint64_t latency_bucket_start(unsigned int bucket)
{
	if (bucket < LATENCY_STEPS)
		return bucket;
	return (uint64_t)(LATENCY_STEPS + bucket % LATENCY_STEPS) << (bucket / LATENCY_STEPS - 1);
}

#endif
