// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <string.h>

#include "timebase.h"

#define ATTEMPTS 5

/* The kernel leaves the TSC if it differs between CPUs, or changes its rate. */
static enum record_clock choose_clock(void)
{
	FILE *file =
		fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
	char name[32];
	bool is_tsc;

	if (!file)
		return RECORD_CLOCK_MONOTONIC;
	is_tsc = fgets(name, sizeof(name), file) && !strcmp(name, "tsc\n");
	fclose(file);
	return is_tsc ? RECORD_CLOCK_TSC : RECORD_CLOCK_MONOTONIC;
}

/* The process may lose its CPU between the two clocks, so the quickest attempt counts. */
static struct instant read_both_clocks(enum record_clock clock)
{
	uint64_t shortest = UINT64_MAX;
	struct instant best = {};

	for (int i = 0; i < ATTEMPTS; i++) {
		uint64_t before = read_ticks(clock);
		uint64_t ns = read_ticks(RECORD_CLOCK_MONOTONIC);
		uint64_t taken = read_ticks(clock) - before;

		if (taken < shortest) {
			shortest = taken;
			best = (struct instant){ before + taken / 2, ns };
		}
	}
	return best;
}

struct timebase timebase_start(void)
{
	enum record_clock clock = choose_clock();

	return (struct timebase){ clock, read_both_clocks(clock) };
}

void timebase_read(const struct timebase *timebase, struct verbs_report *report)
{
	struct instant start = timebase->start, now = read_both_clocks(timebase->clock);

	report->start = start.ticks;
	report->now = now.ticks;
	report->ns_per_tick = 1;
	if (timebase->clock == RECORD_CLOCK_TSC && now.ticks > start.ticks)
		report->ns_per_tick =
			(double)(now.ns - start.ns) / (double)(now.ticks - start.ticks);
}
