// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "expected.h"
#include "past.h"

/* Three rounds of the timer. A longer gap means that the host or the timer was off. */
#define LONGEST_STEP_NS (900ULL * NS_PER_SECOND)

static void require(int error)
{
	if (error)
		errx(EXIT_FAILURE, "cannot add up the kept snapshots: %s", strerror(-error));
}

/* The number of entries that are no later than @time_ns. */
static size_t count_until(const struct entries *list, uint64_t time_ns)
{
	size_t count = 0;

	while (count < list->count && list->entries[count].time_ns <= time_ns)
		count++;
	return count;
}

static void add(struct past *past, const struct entry *entry, struct hwcnt_snapshot *snapshot,
		uint64_t accepted)
{
	if (entry->stamp.number > accepted)
		require(hwcnt_baseline_raise(&past->baseline, snapshot, NULL));
	require(hwcnt_period_add(past->period, snapshot, entry->time_ns));
	if (!past->count++)
		past->first_ns = entry->time_ns;
	past->last_ns = entry->time_ns;
}

/*
 * The start is the last whole snapshot before the time, so that nothing after that time is missed.
 * One that is much older would bring in what was not asked about, and serves only if no other does.
 */
static size_t find_start(const char *store, const struct reading *reading,
			 const struct entries *list, size_t end, struct past *past)
{
	size_t later = count_until(list, past->asked_ns);

	for (size_t i = later; i--; past->damaged++) {
		if (later < end && past->asked_ns - list->entries[i].time_ns > LONGEST_STEP_NS)
			break;
		past->first = store_load(store, &list->entries[i], reading);
		if (past->first)
			return i;
	}
	for (size_t i = later; i < end; i++, past->damaged++) {
		past->first = store_load(store, &list->entries[i], reading);
		if (past->first)
			return i;
	}
	return end;
}

/* The end is the first snapshot after the time, for the same reason. */
static size_t find_end(const struct entries *list, uint64_t time_ns)
{
	size_t end = count_until(list, time_ns);

	if (end < list->count && list->entries[end].time_ns - time_ns <= LONGEST_STEP_NS)
		end++;
	return end;
}

struct past past_read(struct reading *reading, const struct hwcnt_policy *policy, uint64_t start_ns,
		      uint64_t end_ns)
{
	const char *store = store_required(reading);
	struct entries list = store_list(store);
	struct past past = { must(hwcnt_period_new(policy)), .now_ns = list.now_ns,
			     .asked_ns = start_ns == TIME_NOW ? list.now_ns : start_ns };
	size_t end = find_end(&list, end_ns), start, later = count_until(&list, past.asked_ns);
	uint64_t accepted = accepted_number(store);

	netdevs_look_up_here(&reading->netdevs, reading->sysfs);
	start = find_start(store, reading, &list, end, &past);
	/* Snapshots from before an acceptance expect nothing. This file has what was left. */
	if (start < end && list.entries[start].stamp.number < accepted)
		past.baseline = expected_load(store, reading->reader);
	for (size_t i = start; i < end; i++) {
		struct hwcnt_snapshot *snapshot;

		/* find_start() has found these damaged. */
		if (i > start && i < later)
			continue;
		snapshot = store_load(store, &list.entries[i], reading);
		if (snapshot)
			add(&past, &list.entries[i], snapshot, accepted);
		else
			past.damaged++;
	}
	free(list.entries);
	return past;
}

void past_free(struct past *past)
{
	hwcnt_period_free(past->period);
	hwcnt_snapshot_free(past->first);
	hwcnt_snapshot_free(past->baseline);
}

struct text past_describe(const struct past *past)
{
	return text_format(
		"%s %s, %s ago",
		past->first_ns > past->asked_ns ? "the kept snapshots reach back only to" :
						  "judged since",
		text_date(past->first_ns).chars, text_span(past->now_ns - past->first_ns).chars);
}

void json_add_past(json_object *document, const struct past *past)
{
	json_object *since = json_add_object(document, "since");

	json_add_number(since, "asked_ns", past->asked_ns);
	if (past->count)
		json_add_number(since, "time_ns", past->first_ns);
	else
		json_add_null(since, "time_ns");
	json_add_number(since, "snapshots", past->count);
	json_add_number(since, "damaged", past->damaged);
}
