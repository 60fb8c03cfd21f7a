/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Wakes a loop at even intervals, until the user interrupts it. */
#ifndef HWCNT_TICKER_H
#define HWCNT_TICKER_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define SHORTEST_INTERVAL_NS 1000000

struct ticker {
	uint64_t interval_ns;
	uint64_t due_ns;
};

uint64_t monotonic_ns(void);
struct timespec as_timespec(uint64_t ns);

/* From here on, SIGINT and SIGTERM act only in ticker_wait(), so no output is cut in half. */
struct ticker ticker_start(uint64_t interval_ns);
/* Returns false if one of those signals came first. */
bool ticker_wait(struct ticker *ticker);

#endif
