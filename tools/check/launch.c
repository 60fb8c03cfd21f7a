// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "answer.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "common/ticker.h"
#include "launch.h"
#include "launcher/launcher.h"
#include "saved.h"
#include "store/times.h"

/* Room for two readings that each reach their deadline, and for the launcher. */
#define DEFAULT_TIMEOUT_NS (30ULL * NS_PER_SECOND)

static const char *const gap_texts[GAP_COUNT] = {
	[GAP_NO_PAST] = "no snapshot of the past is kept (see hwcnt-keep.timer)",
	[GAP_SHORT_PAST] = "the kept snapshots do not reach back so far",
	[GAP_BETWEEN] = "the kept snapshots show more; run 'hwcnt check --since' there",
};

struct answer {
	bool is_settled;
	bool is_loaded;
	enum gap gap;
};

struct survey {
	char **hosts;
	size_t count;
	struct answer *answers;
	struct hwcnt_cluster *cluster;
	/* It selects nothing. Each host has done that, by its own interfaces' names. */
	struct hwcnt_reader *reader;
	bool is_incomplete;
};

static void load_answer(struct survey *survey, const struct launcher_event *event)
{
	const char *host = survey->hosts[event->host];
	struct answer *answer = &survey->answers[event->host];
	char cause[HWCNT_CAUSE_SIZE];

	if ((uint8_t)event->data[0] < GAP_COUNT)
		answer->gap = (uint8_t)event->data[0];
	for (size_t at = 1; at < event->size; at += strlen(event->data + at) + 1) {
		FILE *file = must(fmemopen(event->data + at, strlen(event->data + at), "r"));

		if (hwcnt_cluster_load(survey->cluster, survey->reader, file, host, host, cause)) {
			warnx("%s: %s", host, text_printable(cause).chars);
			survey->is_incomplete = true;
		} else {
			answer->is_loaded = true;
		}
		fclose(file);
	}
}

/*
 * A launcher with a limit on fan-out starts hosts as others end, so the time runs from the last
 * news of any host. Those that hang are all waited for at once.
 */
static void collect(struct survey *survey, struct launcher *launcher, uint64_t patience_ns)
{
	uint64_t deadline_ns = monotonic_ns() + patience_ns;
	size_t waiting = survey->count;
	struct launcher_event event;

	while (waiting && launcher_wait(launcher, deadline_ns, &event)) {
		struct answer *answer = &survey->answers[event.host];

		/* A host that keeps sending must not put the end off. */
		if (answer->is_settled)
			continue;
		if (event.type == LAUNCHER_MESSAGE)
			load_answer(survey, &event);
		if (event.type != LAUNCHER_JOINED) {
			answer->is_settled = true;
			waiting--;
		}
		deadline_ns = monotonic_ns() + patience_ns;
	}
}

static void expect_the_silent(const struct survey *survey, const struct launcher *launcher,
			      bool warns)
{
	for (size_t i = 0; i < survey->count; i++) {
		char *reason;

		if (survey->answers[i].is_loaded)
			continue;
		reason = launcher_explain(launcher, i);
		if (warns)
			warnx("%s %s", survey->hosts[i], reason);
		if (hwcnt_cluster_expect(survey->cluster, survey->hosts[i], reason))
			errx(EXIT_FAILURE, "out of memory");
		free(reason);
	}
}

static void ask_hosts(struct survey *survey, const struct request *request,
		      const char *const *arguments)
{
	uint64_t patience_ns = (request->interval_ns ?: DEFAULT_INTERVAL_NS) +
			       (request->timeout_ns ?: DEFAULT_TIMEOUT_NS);
	struct launcher *launcher = launcher_start(&(struct launch){
		.command = request->launch,
		.hosts = (const char *const *)survey->hosts,
		.host_count = survey->count,
		.subcommand = "check",
		.arguments = arguments,
		.lifetime_ns = 2 * patience_ns,
	});

	collect(survey, launcher, patience_ns);
	launcher_report(launcher);
	expect_the_silent(survey, launcher, request->saved.find);
	launcher_finish(launcher);
}

/* Warns of the hosts that have @gap, and returns whether there are any. */
static bool report_gap(const struct survey *survey, enum gap gap)
{
	const char **names = must(calloc(survey->count + 1, sizeof(*names)));
	size_t count = 0;

	for (size_t i = 0; i < survey->count; i++)
		if (survey->answers[i].gap == gap)
			names[count++] = survey->hosts[i];
	if (count) {
		char *list = must(hwcnt_hosts_fold(names));

		warnx("%s: %s", list, gap_texts[gap]);
		free(list);
	}
	free(names);
	return count;
}

/* As on one host, a past that is shorter than was asked for is only said. */
static const char *find_doubt(const struct survey *survey)
{
	const char *doubt = survey->is_incomplete ? "some hosts' answers could not be read" : NULL;

	report_gap(survey, GAP_SHORT_PAST);
	if (report_gap(survey, GAP_NO_PAST))
		doubt = "some hosts keep no snapshot of the past";
	if (report_gap(survey, GAP_BETWEEN))
		doubt = "some hosts' kept snapshots show more than their first and last";
	return doubt;
}

char **copy_arguments(int argc, char **argv)
{
	/* Without argv[0], there is room for one more. */
	char **arguments = must(calloc(argc + 1, sizeof(*arguments)));

	for (int i = 1; i < argc; i++)
		arguments[i - 1] = must(strdup(argv[i]));
	return arguments;
}

void free_arguments(char **arguments)
{
	for (char **argument = arguments; *argument; argument++)
		free(*argument);
	free(arguments);
}

/* A time is fixed here, since the hosts may be in another time zone, and some start late. */
static void add_since(char **arguments, const char *since)
{
	uint64_t time_ns;

	while (*arguments)
		arguments++;
	if (since && parse_past_time(since, &time_ns) && time_ns != TIME_NOW)
		*arguments = must(strdup(text_format("@%" PRIu64, time_ns / NS_PER_SECOND).chars));
	else
		*arguments = must(strdup(since ?: ""));
}

int check_launched(struct reading *reading, const struct request *request, char **arguments)
{
	struct survey survey = {};
	char cause[HWCNT_CAUSE_SIZE];
	int status;

	if (hwcnt_hosts_expand(request->saved.hosts, &survey.hosts, cause))
		errx(EXIT_USAGE, "--hosts: %s", text_printable(cause).chars);
	while (survey.hosts[survey.count])
		survey.count++;
	survey.answers = must(calloc(survey.count + 1, sizeof(*survey.answers)));
	survey.cluster = must(hwcnt_cluster_new());
	survey.reader = must(hwcnt_reader_new());

	add_since(arguments, request->since);
	ask_hosts(&survey, request, (const char *const *)arguments);
	if (request->saved.find)
		status = find_addresses(reading, survey.cluster, request->saved.find);
	else
		status = check_cluster(reading, survey.cluster, request->config, request->fail_on,
				       find_doubt(&survey));

	hwcnt_cluster_free(survey.cluster);
	hwcnt_reader_free(survey.reader);
	free(survey.answers);
	free(survey.hosts);
	return status;
}
