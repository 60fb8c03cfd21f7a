// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench_acl [SET]...
 *
 * Parsing, classifying and counting a frame, beside DPDK's rte_acl. ruleset.h says what a SET is.
 * Times are the thread's CPU time.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "peer_acl.h"
#include "table.h"
#include "timing.h"

#define SINGLE_FRAMES (TABLE_FRAMES / 8)
#define LARGE_SET 5000
#define FEW_MATCHES 3

enum work {
	BURSTS,
	PEER_BURSTS,
	SINGLY,
	PEER_SINGLY,
	ALL_MATCHES,
	WORKS,
};

struct mean {
	double sum_of_logs;
	double worst;
	unsigned int count;
};

static struct mean bursts, large_bursts, singly, all_matches;

static void add_to_mean(struct mean *mean, double ratio)
{
	mean->sum_of_logs += log(ratio);
	mean->worst = fmax(mean->worst, ratio);
	mean->count++;
}

static void judge_mean(const char *work, const struct mean *mean, double target)
{
	if (mean->count)
		timing_judge(work, exp(mean->sum_of_logs / mean->count), target);
}

static double median_ratio(const double ours[TIMING_SAMPLES], const double theirs[TIMING_SAMPLES])
{
	double ratios[TIMING_SAMPLES];

	for (int i = 0; i < TIMING_SAMPLES; i++)
		ratios[i] = ours[i] / theirs[i];
	return timing_summarize(ratios).median;
}

static void check_counts(struct table *table, const struct ruleset *set,
			 const struct peer_acl *peer)
{
	uint32_t *hits = calloc(set->count + 1, sizeof(*hits));

	peer_acl_look_up(peer, table->frames, TABLE_FRAMES, hits);
	table_play(table, 0, TABLE_FRAMES);
	table->burst = 1;
	table_play(table, 0, TABLE_FRAMES);
	table->burst = HWCNT_MAX_BURST;
	for (uint32_t i = 0; i < set->count; i++)
		if (table_packets(table, i) != 2ull * hits[i + 1])
			errx(1, "%s: rule %u counted %llu, and rte_acl matched %u twice", set->name,
			     i + 1, table_packets(table, i), hits[i + 1]);
	free(hits);
}

static double matches_per_frame(struct table *table, const struct ruleset *set)
{
	u64 matches = 0;

	for (uint32_t i = 0; i < set->count; i++)
		matches += table_packets(table, i);
	return (double)matches / (double)table->lanes[0].played;
}

/* Each gets a part of a turn to fill the caches, as if it ran alone. */
static double time_ours(struct table *table, u32 burst, size_t count)
{
	table->burst = burst;
	table_play(table, 0, count / 4);
	return table_play(table, 0, count);
}

static double time_peer(const struct peer_acl *peer, const uint8_t *frames, size_t count)
{
	peer_acl_look_up(peer, frames + (TABLE_FRAMES - count / 4) * WORKLOAD_FRAME_SIZE, count / 4,
			 NULL);
	return peer_acl_look_up(peer, frames, count, NULL);
}

static void report(const struct ruleset *set, const struct table *table,
		   double times[WORKS][TIMING_SAMPLES], double matches)
{
	double in_bursts = median_ratio(times[BURSTS], times[PEER_BURSTS]);
	double alone = median_ratio(times[SINGLY], times[PEER_SINGLY]);
	double all = median_ratio(times[ALL_MATCHES], times[BURSTS]);

	printf("%-13s %7u %6.1f | %5.0f %5.0f %5.2f | %5.0f %5.0f %5.2f | %5.0f %7.1f %5.2f\n",
	       set->name, table->flows, table->insertion_ns / 1000, timing_of(times[BURSTS]).median,
	       timing_of(times[PEER_BURSTS]).median, in_bursts, timing_of(times[SINGLY]).median,
	       timing_of(times[PEER_SINGLY]).median, alone, timing_of(times[ALL_MATCHES]).median,
	       matches, all);
	fflush(stdout);
	if (!set->is_file)
		return;
	add_to_mean(&bursts, in_bursts);
	add_to_mean(&singly, alone);
	if (set->count >= LARGE_SET)
		add_to_mean(&large_bursts, in_bursts);
	if (matches <= FEW_MATCHES)
		add_to_mean(&all_matches, all);
}

static void compare(const struct ruleset *set)
{
	struct rte_acl_ctx *context = peer_acl_build(set);
	double times[WORKS][TIMING_SAMPLES];
	struct peer_acl peer, single_peer;
	struct table *first, *all;

	if (!context) {
		printf("%-13s rte_acl cannot hold it\n", set->name);
		return;
	}
	first = table_from_ruleset(set, 0);
	all = table_from_ruleset(set, HWCNT_RULE_DONT_TRAP);
	peer = peer_acl_tune(context, first->frames, false);
	single_peer = peer_acl_tune(context, first->frames, true);
	check_counts(first, set, &peer);
	for (int i = 0; i < TIMING_SAMPLES; i++) {
		times[BURSTS][i] = time_ours(first, HWCNT_MAX_BURST, TABLE_FRAMES / 2);
		times[PEER_BURSTS][i] = time_peer(&peer, first->frames, TABLE_FRAMES / 2);
		times[SINGLY][i] = time_ours(first, 1, SINGLE_FRAMES);
		times[PEER_SINGLY][i] = time_peer(&single_peer, first->frames, SINGLE_FRAMES);
		times[ALL_MATCHES][i] = time_ours(all, HWCNT_MAX_BURST, TABLE_FRAMES / 2);
	}
	report(set, first, times, matches_per_frame(all, set));
	peer_acl_free(context);
	table_free(first);
	table_free(all);
}

static void compare_named(const char *name)
{
	struct ruleset set = ruleset_named(name);

	compare(&set);
	free(set.rules);
}

int main(int argc, char **argv)
{
	peer_acl_start(argv[0]);
	puts("Nanoseconds a frame. A ratio is ours over the other's, so lower is better.\n"
	     "                      insert |     in bursts     | a frame at a time | every rule DONT_TRAP\n"
	     "set             flows     us |  ours  peer ratio |  ours  peer ratio |  ours matches ratio");
	for (int i = 1; i < argc; i++)
		compare_named(argv[i]);

	judge_mean("files in bursts, geometric mean", &bursts, 1.5);
	judge_mean("the large ones", &large_bursts, 1);
	if (bursts.count)
		timing_judge("the worst", bursts.worst, 4);
	judge_mean("files a frame at a time, geometric mean", &singly, 0.7);
	if (all_matches.count)
		timing_judge("DONT_TRAP with few matches, the worst", all_matches.worst, 2);
	return timing_status();
}
