// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * port_counts [NAME=VALUE]... [-- COMMAND...]
 *
 * Sets those parameters of congestion control, attaches every port counter to a set, and runs
 * COMMAND. It waits until a cached read has each counter's growth, with no exact read to help it.
 * Then it prints the counters, and congestion control's statistics and flows, as JSON.
 */
#include <err.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <infiniband/hwcntdv.h>

#include "verbs_util.h"

#define MOST_COUNTERS 128
#define MOST_FLOWS 8
#define POLL_US 5000
/* Then the test fails with a cause, and not at its timeout. */
#define MOST_POLLS 4000

static struct ibv_context *context;

static void check(int error, const char *what)
{
	if (error)
		errx(1, "cannot %s: %s", what, strerror(error));
}

static size_t query(struct hwcntdv_port_counter counters[MOST_COUNTERS])
{
	size_t count = MOST_COUNTERS;

	check(hwcntdv_query_port_counters(context, 1, counters, &count), "query the counters");
	return count;
}

static void set_parameter(char *word)
{
	struct hwcntdv_cc_setting setting = { .name = strsep(&word, "=") };

	setting.value = word ? strtoull(word, NULL, 0) : 0;
	check(hwcntdv_modify_cc(context, &setting, 1), "set a parameter");
}

static void run(char **command)
{
	int status;
	pid_t pid;

	if (posix_spawnp(&pid, *command, NULL, NULL, command, environ) ||
	    waitpid(pid, &status, 0) != pid || status)
		errx(1, "%s has failed", *command);
}

/* Returns the name of a counter that the set does not show rightly, or NULL. */
static const char *compare(struct ibv_counters *set, uint32_t flags,
			   const struct hwcntdv_port_counter *before)
{
	struct hwcntdv_port_counter now[MOST_COUNTERS];
	uint64_t values[MOST_COUNTERS];
	size_t count = query(now);

	check(ibv_read_counters(set, values, count, flags), "read the set");
	for (size_t i = 0; i < count; i++)
		if (values[i] != now[i].value - before[i].value)
			return now[i].name;
	return NULL;
}

static void await_agreement(struct ibv_counters *set, uint32_t flags,
			    const struct hwcntdv_port_counter *before)
{
	const char *wrong;

	for (int polls = 0; (wrong = compare(set, flags, before)); polls++) {
		if (polls == MOST_POLLS)
			errx(1, "the point of %s does not follow it", wrong);
		usleep(POLL_US);
	}
}

static void print_congestion(void)
{
	struct hwcntdv_cc_flow flows[MOST_FLOWS];
	struct hwcntdv_cc_stats stats;
	size_t count = MOST_FLOWS;

	check(hwcntdv_query_cc_stats(context, &stats, sizeof(stats), HWCNTDV_CC_STATS_CLEAR),
	      "query the statistics");
	check(hwcntdv_query_cc_flows(context, flows, &count), "query the flows");
#define PRINT(name) printf("\"" #name "\": %" PRIu64 ", ", stats.name)
	printf("\"cc\": {");
	PRINT(syndrome);
	PRINT(rp_cur_flows);
	PRINT(sum_flows);
	PRINT(rp_cnp_handled);
	PRINT(rp_cnp_ignored);
	PRINT(np_ecn_marked_roce_packets);
	PRINT(np_cnp_sent);
	printf("\"rates\": [");
	for (size_t i = 0; i < count && i < MOST_FLOWS; i++)
		printf("%s%" PRIu32, i ? ", " : "", flows[i].rate_kbps);
	printf("]}");
}

int main(int argc, char **argv)
{
	struct hwcntdv_port_counter before[MOST_COUNTERS], after[MOST_COUNTERS];
	struct ibv_counters *set;
	size_t count;

	context = device_open(NULL);
	set = context ? counters_create(context) : NULL;
	if (!set)
		err(1, "cannot open the device");
	for (argv++; *argv && strcmp(*argv, "--") != 0; argv++)
		set_parameter(*argv);
	count = query(before);
	for (size_t i = 0; i < count; i++)
		check(hwcntdv_attach_port_counter(set, 1, before[i].name, i), "attach a counter");
	/* The first read of a set is always an exact one. */
	await_agreement(set, 0, before);
	if (*argv)
		run(argv + 1);
	await_agreement(set, IBV_READ_COUNTERS_ATTR_PREFER_CACHED, before);
	await_agreement(set, 0, before);

	count = query(after);
	printf("{");
	for (size_t i = 0; i < count; i++)
		printf("\"%s\": %" PRIu64 ", ", after[i].name, after[i].value);
	print_congestion();
	printf("}\n");
	return ibv_destroy_counters(set) || ibv_close_device(context);
}
