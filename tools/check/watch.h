/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The first of a check's two readings. */
#ifndef HWCNT_CHECK_WATCH_H
#define HWCNT_CHECK_WATCH_H

#include "reading/reading.h"

/* A card that has hung must not hang the scheduler's health check with it. */
#define DEADLINE_MS 10000

/* Returns a snapshot once @interval_ns have passed. The time that it takes is part of that. */
struct hwcnt_snapshot *watch(struct reading *reading, uint64_t interval_ns);

#endif
