// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>

#include "answer.h"
#include "common/output.h"
#include "health/monitor.h"
#include "launcher/agent.h"
#include "store/past.h"
#include "store/modules.h"
#include "watch.h"

static enum hwcnt_verdict take_verdict(int error, struct hwcnt_findings *findings)
{
	enum hwcnt_verdict verdict;

	require_judged(error);
	verdict = hwcnt_findings_get_verdict(findings);
	hwcnt_findings_free(findings);
	return verdict;
}

/* Only the first kept snapshot is sent. A reboot or a reset after it may hide what others saw. */
static enum gap find_gap(struct past *past, const struct monitor *monitor,
			 const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now)
{
	struct hwcnt_findings *findings = NULL;
	enum hwcnt_verdict by_ends;
	int error;

	if (!past->count)
		return GAP_NO_PAST;
	error = hwcnt_check(monitor->policy, past->first, past->first, now, monitor->flags,
			    &findings);
	if (error)
		return GAP_BETWEEN;
	by_ends = take_verdict(0, findings);
	error = hwcnt_period_check(past->period, past->baseline, before, now, monitor->flags,
				   &findings);
	if (take_verdict(error, findings) > by_ends)
		return GAP_BETWEEN;
	return past->first_ns > past->asked_ns ? GAP_SHORT_PAST : GAP_NONE;
}

static void send_snapshots(enum gap gap, struct hwcnt_snapshot *const snapshots[3])
{
	char *message;
	size_t size;
	FILE *stream = must(open_memstream(&message, &size));

	fputc(gap, stream);
	for (size_t i = 0; i < 3; i++) {
		if (!snapshots[i])
			continue;
		print_snapshot(snapshots[i], stream, 0);
		fputc('\0', stream);
	}
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	agent_send(message, size);
	free(message);
}

void send_answer(struct reading *reading, const struct request *request)
{
	struct hwcnt_snapshot *saved = NULL, *before = NULL, *now, *first;
	struct past past = {};
	struct monitor monitor;
	uint64_t since_ns;

	monitor_start_with(&monitor, reading, NULL);
	hwcnt_reader_set_deadline(reading->reader, DEADLINE_MS);
	if (request->since && parse_past_time(request->since, &since_ns))
		past = past_read(reading, monitor.policy, since_ns, TIME_NOW);
	else if (request->since)
		saved = reading_load(reading, request->since);
	first = saved ?: past.first;
	if (request->since || !request->saved.find)
		before = watch(reading, request->interval_ns ?: DEFAULT_INTERVAL_NS);
	now = reading_take(reading);
	modules_add(reading, now, MODULES_QUICK_MS);
	/* A name that matches nothing is a slip, unless its device has vanished. */
	if (*reading->device_globs)
		reading_check(reading, first && hwcnt_snapshot_get_device(first, 0) ? first : now);
	send_snapshots(past.period ? find_gap(&past, &monitor, before, now) : GAP_NONE,
		       (struct hwcnt_snapshot *[]){ first, before, now });

	past_free(&past);
	hwcnt_snapshot_free(now);
	hwcnt_snapshot_free(before);
	hwcnt_snapshot_free(saved);
	monitor_finish(&monitor);
}
