// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_slowest SET...
 *
 * The slowest single command while a table is filled, changed and emptied under traffic. That
 * passes each size at which a tree is built anew. Times are the caller's CPU time, which leaves out
 * what a busy host takes from it.
 */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "table.h"
#include "timing.h"

#define RUNS 3

enum phase {
	FILLING,
	CHANGING,
	EMPTYING,
	PHASES,
};

struct run {
	struct table *table;
	const struct hwcnt_rule *rules;
	u32 *handles;
	atomic_bool is_over;
	double start;
	double slowest_ms[PHASES];
};

static void *play(void *argument)
{
	struct run *run = argument;

	while (!run->is_over)
		table_play(run->table, 1, 4096);
	return NULL;
}

static void note_call(struct run *run, enum phase phase)
{
	double before = run->start;

	run->start = timing_cpu_ns();
	run->slowest_ms[phase] = fmax(run->slowest_ms[phase], (run->start - before) / 1e6);
}

static void add(struct run *run, u32 number, enum phase phase)
{
	struct hwcnt_rule rule = run->rules[number];

	rule.set = run->table->set.handle;
	run->handles[number] = bare_create_rule(rule);
	note_call(run, phase);
}

static void remove_rule(struct run *run, u32 number, enum phase phase)
{
	bare_destroy(HWCNT_OP_DESTROY_RULE, run->handles[number]);
	note_call(run, phase);
}

static void run_once(struct run *run, u32 count)
{
	pthread_t traffic;

	run->table = table_create(1, 4);
	run->handles = calloc(count, sizeof(*run->handles));
	pthread_create(&traffic, NULL, play, run);
	run->start = timing_cpu_ns();
	for (u32 i = 0; i < count; i++)
		add(run, i, FILLING);
	for (u32 i = 0; i < count; i++) {
		remove_rule(run, i, CHANGING);
		add(run, i, CHANGING);
	}
	for (u32 i = 0; i < count; i++)
		remove_rule(run, i, EMPTYING);
	run->is_over = true;
	pthread_join(traffic, NULL);
	free(run->handles);
	table_free(run->table);
}

static double median_of(const struct run runs[RUNS], enum phase phase)
{
	double a = runs[0].slowest_ms[phase], b = runs[1].slowest_ms[phase];

	return fmax(fmin(a, b), fmin(fmax(a, b), runs[2].slowest_ms[phase]));
}

static void measure(const char *name)
{
	const char *const phases[PHASES] = { "filling", "replacing each rule of", "emptying" };
	struct ruleset set = ruleset_named(name);
	u32 count = 0;
	struct hwcnt_rule *rules = table_flows(&set, &count);
	struct run runs[RUNS] = {};
	char work[96];

	for (int i = 0; i < RUNS; i++) {
		runs[i].rules = rules;
		run_once(&runs[i], count);
	}
	for (enum phase phase = 0; phase < PHASES; phase++) {
		snprintf(work, sizeof(work), "%s %s", phases[phase], set.name);
		timing_judge(work, median_of(runs, phase), 1);
	}
	free(rules);
	free(set.rules);
}

int main(int argc, char **argv)
{
	puts("The slowest call in ms, as the median of three runs:");
	for (int i = 1; i < argc; i++)
		measure(argv[i]);
	return timing_status();
}
