/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The clock of the records. All processes of a host share it, and the reader finds its rate. */
#ifndef HWCNT_RECORDS_CLOCK_H
#define HWCNT_RECORDS_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "util/nanoseconds.h"

enum record_clock {
	RECORD_CLOCK_NONE, /* nothing is timed */
	RECORD_CLOCK_TSC, /* only where the kernel trusts it */
	RECORD_CLOCK_MONOTONIC,
};

static inline uint64_t read_ticks(enum record_clock clock)
{
	struct timespec now;

	if (clock == RECORD_CLOCK_NONE)
		return 0;
#ifdef __x86_64__
	if (clock == RECORD_CLOCK_TSC)
		return __builtin_ia32_rdtsc();
#endif
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

#endif
