/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Chooses the records' clock, and finds its rate. */
#ifndef HWCNT_COLLECTOR_TIMEBASE_H
#define HWCNT_COLLECTOR_TIMEBASE_H

#include "records/clock.h"
#include "report/report.h"

struct instant {
	uint64_t ticks;
	uint64_t ns;
};

struct timebase {
	enum record_clock clock;
	struct instant start;
};

struct timebase timebase_start(void);
/* Sets only the times of @report. */
void timebase_read(const struct timebase *timebase, struct verbs_report *report);

#endif
