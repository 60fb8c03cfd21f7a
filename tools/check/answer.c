// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>

#include "answer.h"
#include "common/output.h"
#include "health/monitor.h"
#include "health/verdict.h"
#include "launcher/agent.h"
#include "store/past.h"
#include "store/modules.h"
#include "watch.h"

struct answer {
	enum gap gap;
	struct hwcnt_snapshot *first, *before, *now;
	struct hwcnt_findings *findings; /* or NULL */
};

static bool shows_more_than_ends(const struct answer *answer, const struct monitor *monitor)
{
	struct hwcnt_findings *by_ends = NULL;
	bool shows_more;

	if (hwcnt_check(monitor->policy, answer->first, answer->first, answer->now, monitor->flags,
			&by_ends))
		return true;
	shows_more =
		hwcnt_findings_get_verdict(answer->findings) > hwcnt_findings_get_verdict(by_ends);
	hwcnt_findings_free(by_ends);
	return shows_more;
}

/* The first and last snapshots miss a burst, and all that a reset or a reboot has cleared. */
static void judge_past(struct answer *answer, struct past *past, const struct monitor *monitor,
		       bool has_config)
{
	int error;

	if (past->period && !past->count) {
		answer->gap = GAP_NO_PAST;
		return;
	}
	if (past->period)
		error = hwcnt_period_check(past->period, past->baseline, answer->before,
					   answer->now, monitor->flags, &answer->findings);
	else
		error = hwcnt_check(monitor->policy, answer->first, answer->before, answer->now,
				    monitor->flags | HWCNT_CHECK_SINCE_BASELINE, &answer->findings);
	if (error || (has_config && shows_more_than_ends(answer, monitor)))
		answer->gap = GAP_BETWEEN;
	else if (past->first_ns > past->asked_ns)
		answer->gap = GAP_SHORT_PAST;
	/* This host does not know the limits that --config sets. */
	if (has_config) {
		hwcnt_findings_free(answer->findings);
		answer->findings = NULL;
	}
}

static void write_verdict(const struct hwcnt_findings *findings, FILE *stream)
{
	json_object *document = json_verdict(hwcnt_findings_get_verdict(findings), "", findings);

	json_add_findings(document, findings);
	fputs(must((char *)json_object_to_json_string(document)), stream);
	fputc('\0', stream);
	json_object_put(document);
}

static void send_message(const struct answer *answer)
{
	struct hwcnt_snapshot *const snapshots[] = { answer->first, answer->before, answer->now };
	char *message;
	size_t size;
	FILE *stream = must(open_memstream(&message, &size));

	fputc(answer->gap, stream);
	for (size_t i = 0; i < 3; i++) {
		if (!snapshots[i])
			continue;
		print_snapshot(snapshots[i], stream, 0);
		fputc('\0', stream);
	}
	if (answer->findings)
		write_verdict(answer->findings, stream);
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	agent_send(message, size);
	free(message);
}

void send_answer(struct reading *reading, const struct request *request)
{
	struct hwcnt_snapshot *saved = NULL, *before = NULL, *now, *first;
	struct past past = {};
	struct answer answer;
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
	answer = (struct answer){ .first = first, .before = before, .now = now };
	if (request->since)
		judge_past(&answer, &past, &monitor, request->config);
	send_message(&answer);

	hwcnt_findings_free(answer.findings);
	past_free(&past);
	hwcnt_snapshot_free(now);
	hwcnt_snapshot_free(before);
	hwcnt_snapshot_free(saved);
	monitor_finish(&monitor);
}
