// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_read [MIN_RATIO]
 *
 * The cost of ibv_read_counters() on the first hwcnt device, for a set of two points on one flow.
 * Fails if an exact read does not cost MIN_RATIO cached ones, or without that, if a cached one
 * is slower than reading the clock.
 */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "flow_attr.h"
#include "timing.h"
#include "verbs_util.h"

static void read_counters(struct ibv_counters *counters, size_t count, uint32_t flags)
{
	uint64_t values[TRAFFIC_INDEXES];

	while (count--) {
		int error = ibv_read_counters(counters, values, TRAFFIC_INDEXES, flags);

		if (error) {
			errno = error;
			err(1, "ibv_read_counters");
		}
	}
}

static void read_exact(void *counters, size_t count)
{
	read_counters(counters, count, 0);
}

static void read_cached(void *counters, size_t count)
{
	read_counters(counters, count, IBV_READ_COUNTERS_ATTR_PREFER_CACHED);
}

static void compare_with_clock(struct ibv_counters *counters)
{
	enum {
		COUNT = 1000000
	};
	double ours[TIMING_SAMPLES], theirs[TIMING_SAMPLES];
	struct timespec now;

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		double start = timing_now_ns(), middle;

		read_cached(counters, COUNT);
		middle = timing_now_ns();
		for (int j = 0; j < COUNT; j++)
			clock_gettime(CLOCK_MONOTONIC, &now);
		ours[i] = (middle - start) / COUNT;
		theirs[i] = (timing_now_ns() - middle) / COUNT;
	}
	timing_compare("a cached read of two points", ours, "clock_gettime", theirs, 1);
}

static double compare_reads(struct ibv_counters *counters)
{
	struct timing cached = timing_measure(read_cached, counters);
	struct timing exact = timing_measure(read_exact, counters);

	timing_print(cached, "cached read");
	timing_print(exact, "exact read");
	return timing_print_ratio("exact read / cached read", exact, cached);
}

int main(int argc, char **argv)
{
	double min_ratio = argc > 1 ? strtod(argv[1], NULL) : 0;
	struct ibv_context *context = device_open(NULL);
	struct ibv_counters *counters;
	struct flow_attr attr;
	struct ibv_flow *rule;
	double ratio;

	if (!context)
		err(1, "cannot open a hwcnt device");
	counters = traffic_counters_create(context);
	if (!counters)
		err(1, "cannot create counters");
	flow_attr_init(&attr);
	flow_attr_add_count(&attr, counters);
	rule = hwcntdv_create_count_rule(context, &attr.attr);
	if (!rule)
		err(1, "cannot create a rule");

	ratio = compare_reads(counters);
	if (argc == 1)
		compare_with_clock(counters);

	if (ibv_destroy_flow(rule) || ibv_destroy_counters(counters) || ibv_close_device(context))
		errx(1, "cannot close the device");
	if (ratio < min_ratio)
		errx(1, "the ratio misses its target of %g", min_ratio);
	return timing_status();
}
