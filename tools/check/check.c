// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt check: whether this host's RDMA ports are healthy. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/ticker.h"
#include "health/verdict.h"
#include "health/vigil.h"

/* A card that has hung must not hang the scheduler's health check with it. */
#define DEADLINE_MS 10000

static const char usage[] =
	"Usage: hwcnt check [OPTION]... [DEVICE]...\n"
	"\n"
	"Says whether the RDMA ports are healthy, and if not, why and what to try. Exits with 0 if\n"
	"they are, 1 for a warning, 2 for something critical, and 3 if it cannot tell.\n"
	"\n"
	"  -i, --interval TIME  watch the counters for so long; the default is 1s\n"
	"      --since FILE     judge their growth since this output of 'hwcnt show --json', and\n"
	"                       expect its devices and rates still\n" FAIL_ON_USAGE
	"      --kinds          list the kinds of finding and their limits\n" CONFIG_USAGE
		DEVICE_USAGE ORIGIN_USAGE JSON_USAGE;

enum {
	OPTION_SINCE = OPTION_OF_COMMAND,
	OPTION_FAIL_ON,
	OPTION_KINDS,
	OPTION_CONFIG,
};

struct request {
	uint64_t interval_ns;
	const char *since;
	const char *config;
	enum hwcnt_verdict fail_on; /* or HWCNT_VERDICT_OK */
	bool lists_kinds;
};

static void list_kinds(void)
{
	struct table table = table_create((const char *[]){ "KIND", "FROM", "MEANING", NULL });
	const struct hwcnt_kind *kind;

	for (size_t i = 0; (kind = hwcnt_kind_get(i)); i++) {
		table_add(&table, "%s", kind->name);
		if (kind->window_s)
			table_add(&table, "%.15g %s in %u s", kind->limit, kind->unit,
				  kind->window_s);
		else if (kind->limit)
			table_add(&table, "%g %s", kind->limit, kind->unit);
		else
			table_add(&table, "-");
		table_add(&table, "%s", kind->description);
	}
	table_print(&table);
}

static void print_text(const struct hwcnt_findings *findings, enum hwcnt_verdict verdict)
{
	printf("%s: ", hwcnt_verdict_name(verdict));
	hwcnt_findings_write_summary(findings, stdout);
	putchar('\n');
	hwcnt_findings_write_text(findings, stdout, SIZE_MAX);
}

static void add_summary(json_object *document, const struct hwcnt_findings *findings)
{
	char *summary = NULL;
	size_t size;
	FILE *stream = must(open_memstream(&summary, &size));

	if (hwcnt_findings_write_summary(findings, stream) || fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	json_add_text(document, "summary", summary);
	free(summary);
}

static void print_json(const struct hwcnt_findings *findings, enum hwcnt_verdict verdict)
{
	const struct hwcnt_coverage *coverage = hwcnt_findings_get_coverage(findings);
	json_object *document = json_document(), *ports;

	json_add_text(document, "status", hwcnt_verdict_name(verdict));
	add_summary(document, findings);
	ports = json_add_object(document, "ports");
	json_add_number(ports, "judged", coverage->judged);
	json_add_number(ports, "unused", coverage->unused);
	json_add_number(ports, "unreadable", coverage->unreadable);
	json_add_findings(document, findings);
	json_print(document, true);
}

/* The time that the first reading takes is part of the interval. */
static struct hwcnt_snapshot *watch(struct reading *reading, uint64_t interval_ns)
{
	uint64_t due_ns = monotonic_ns() + interval_ns;
	struct hwcnt_snapshot *before = reading_take(reading);
	const struct timespec due = as_timespec(due_ns);

	if (hwcnt_snapshot_get_device(before, 0))
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	return before;
}

static enum hwcnt_verdict check(struct reading *reading, const struct request *request)
{
	struct hwcnt_findings *findings;
	struct hwcnt_snapshot *now;
	enum hwcnt_verdict verdict;
	struct vigil vigil;

	vigil_start(&vigil, reading, request->config, true);
	hwcnt_reader_set_deadline(reading->reader, DEADLINE_MS);
	vigil_keep(&vigil, request->since ? reading_load(reading, request->since) :
					    watch(reading, request->interval_ns ?: NS_PER_SECOND));
	now = reading_take(reading);
	findings = vigil_judge(&vigil, now);
	verdict = hwcnt_findings_get_verdict(findings);
	/* A name that matches nothing is a slip, unless the findings say that it has vanished. */
	if (verdict != HWCNT_VERDICT_CRITICAL && *reading->device_globs)
		reading_check(reading, now);
	(reading->json ? print_json : print_text)(findings, verdict);

	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(now);
	vigil_finish(&vigil);
	return verdict;
}

static struct request parse(struct reading *reading, int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		ORIGIN_OPTIONS,
		JSON_OPTION,
		CONFIG_OPTION(OPTION_CONFIG),
		{ "interval", required_argument, NULL, 'i' },
		{ "since", required_argument, NULL, OPTION_SINCE },
		FAIL_ON_OPTION(OPTION_FAIL_ON),
		{ "kinds", no_argument, NULL, OPTION_KINDS },
		{},
	};
	struct request request = {};
	int option;

	while ((option = reading_next_option(reading, argc, argv, DEVICE_LETTERS "i:", options)) !=
	       -1) {
		if (option == 'i')
			request.interval_ns =
				parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
		else if (option == OPTION_SINCE)
			request.since = optarg;
		else if (option == OPTION_CONFIG)
			request.config = optarg;
		else if (option == OPTION_FAIL_ON)
			request.fail_on = parse_fail_on(optarg);
		else
			request.lists_kinds = true;
	}
	if (request.since && request.interval_ns)
		errx(EXIT_USAGE, "give only one of --since and --interval");
	reading_select_devices(reading, argc, argv);
	return request;
}

int check_main(int argc, char **argv)
{
	enum hwcnt_verdict verdict = HWCNT_VERDICT_OK;
	struct request request;
	struct reading reading;

	verdict_expect();
	reading_init(&reading, "hwcnt check", usage, argc);
	request = parse(&reading, argc, argv);
	if (request.lists_kinds)
		list_kinds();
	else
		verdict = check(&reading, &request);
	reading_finish(&reading);
	verdict_reached();
	return verdict_exit_status(verdict, request.fail_on);
}
