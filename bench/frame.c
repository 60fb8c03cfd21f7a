// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How the firmware's cost grows with masks, rules and CPUs, and what it takes at rest. */
#include <err.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "core/capacity.h"
#include "table.h"
#include "timing.h"

/* Long enough to include the refreshes that hold a command up. */
#define CHURN_NS 200e6
#define CHURN_BATCH 256
#define MAX_RULE_BYTES 450

static atomic_bool stopping;

static void time_single_frames(u32 rules)
{
	struct table *table = table_create(rules, 4);
	double samples[TIMING_SAMPLES];

	table->burst = 1;
	for (int i = 0; i < TIMING_SAMPLES; i++)
		samples[i] = table_play(table, 0, TABLE_FRAMES);
	timing_print(timing_summarize(samples), "a frame by itself, %u rules", rules);
	table_destroy(table);
}

static void compare_masks(u32 rules)
{
	struct table *many = table_create(rules, 64), *few = table_create(rules, 4);
	double ours[TIMING_SAMPLES], theirs[TIMING_SAMPLES];
	char work[64];

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		ours[i] = table_play(many, 0, TABLE_FRAMES);
		theirs[i] = table_play(few, 0, TABLE_FRAMES);
	}
	snprintf(work, sizeof(work), "a frame among %u rules in 64 masks", rules);
	timing_compare(work, ours, "in 4 masks", theirs, 1 / 3.0);
	table_destroy(many);
	table_destroy(few);
}

static void *play_until_stopped(void *table)
{
	while (!stopping)
		table_play(table, 1, 4096);
	return NULL;
}

/* The rules that come and go match no frame. */
static double churn(struct table *table)
{
	double start = timing_now_ns(), elapsed;
	static u32 fresh;
	u32 handles[CHURN_BATCH];
	size_t changes = 0;
	pthread_t traffic;

	bare = table->bare;
	stopping = false;
	pthread_create(&traffic, NULL, play_until_stopped, table);
	do {
		for (int i = 0; i < CHURN_BATCH; i++)
			handles[i] =
				bare_create_rule(table_rule(FW_MAX_RULES + fresh++ % (1 << 23), 4));
		for (int i = 0; i < CHURN_BATCH; i++)
			bare_destroy(HWCNT_OP_DESTROY_RULE, handles[i]);
		changes += 2 * ARRAY_SIZE(handles);
		elapsed = timing_now_ns() - start;
	} while (elapsed < CHURN_NS);
	stopping = true;
	pthread_join(traffic, NULL);
	return elapsed / (double)changes;
}

static void compare_churn(void)
{
	struct table *large = table_create(100000, 4), *small = table_create(1000, 4);
	double ours[TIMING_SAMPLES], theirs[TIMING_SAMPLES];

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		ours[i] = churn(large);
		theirs[i] = churn(small);
	}
	timing_compare("adding or removing a rule among 100000", ours, "among 1000", theirs,
		       1 / 2.0);
	table_destroy(large);
	table_destroy(small);
}

#define LONG_RUN ((size_t)16 * TABLE_FRAMES)

static void *play_other_lane(void *table)
{
	table_play(table, 1, LONG_RUN);
	return NULL;
}

static double play_on_both(struct table *first, struct table *second)
{
	double start = timing_now_ns();
	pthread_t other;

	pthread_create(&other, NULL, play_other_lane, second);
	table_play(first, 0, LONG_RUN);
	pthread_join(other, NULL);
	return (timing_now_ns() - start) / (2 * LONG_RUN);
}

/* Two devices share nothing, so they show what the machine's second CPU is worth. */
static void compare_cpus(void)
{
	double both[TIMING_SAMPLES], one[TIMING_SAMPLES], apart[TIMING_SAMPLES];
	struct table *table = table_create(1, 4), *another = table_create(1, 4);

	for (int i = 0; i < TIMING_SAMPLES; i++) {
		both[i] = play_on_both(table, table);
		one[i] = table_play(table, 0, LONG_RUN);
		apart[i] = play_on_both(table, another);
	}
	timing_compare("a frame, with two CPUs on one rule", both, "with one", one, 1.8);
	timing_compare("the same", both, "with a device for each", apart, 0);
	table_destroy(table);
	table_destroy(another);
}

/* Once what was replaced has been freed. */
static double bytes_in_use(void)
{
	struct mallinfo2 heap;
	size_t arenas = 0;

	usleep(50000);
	heap = mallinfo2();
	while (hwcnt_fw_arena(bare.context, arenas))
		arenas++;
	return (double)(heap.uordblks + heap.hblkhd + arenas * HWCNT_ARENA_SIZE);
}

static void judge_size(const char *name)
{
	struct ruleset set = ruleset_named(name);
	u32 count = 0, counted;
	struct hwcnt_rule *rules = table_flows(&set, &count);
	char work[96];
	double empty;

	bare_setup(NULL);
	counted = bare_create_set().handle;
	empty = bytes_in_use();
	for (u32 i = 0; i < count; i++) {
		rules[i].set = counted;
		bare_create_rule(rules[i]);
	}
	snprintf(work, sizeof(work), "bytes for each of the %u flows of %s", count, set.name);
	timing_judge(work, (bytes_in_use() - empty) / count, MAX_RULE_BYTES);
	bare_teardown(NULL);
	free(rules);
	free(set.rules);
}

static double cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void measure_size(u32 count)
{
	double empty, with_sets, with_rules, start, set_ns, rule_ns;
	u32 first_set;

	bare_setup(NULL);
	empty = bytes_in_use();
	start = timing_now_ns();
	first_set = bare_create_set().handle;
	for (u32 i = 1; i < count; i++)
		bare_create_set();
	set_ns = timing_now_ns() - start;
	with_sets = bytes_in_use();
	start = timing_now_ns();
	for (u32 i = 0; i < count; i++) {
		struct hwcnt_rule rule = table_rule(i, 4);

		rule.set = first_set + i;
		bare_create_rule(rule);
	}
	rule_ns = timing_now_ns() - start;
	with_rules = bytes_in_use();
	start = cpu_ns();
	sleep(1);
	printf("%6u of each: a set %.0f bytes and %.0f ns, a rule %.0f bytes and %.0f ns; idle CPU %.4f%%\n",
	       count, (with_sets - empty) / count, set_ns / count, (with_rules - with_sets) / count,
	       rule_ns / count, (cpu_ns() - start) / 1e7);
	bare_teardown(NULL);
}

int main(void)
{
	const char *const sets[] = { "acl:100000", "fw:100000", "ipc:100000", "nested:100000" };

	time_single_frames(1);
	for (u32 rules = 1000; rules <= 100000; rules *= 10)
		time_single_frames(rules);
	for (u32 rules = 1000; rules <= 100000; rules *= 10)
		compare_masks(rules);
	compare_churn();
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		judge_size(sets[i]);
	}
	compare_cpus();
	for (u32 share = 100; share; share /= 10)
		measure_size(FW_MAX_RULES / share);
	return timing_status();
}
