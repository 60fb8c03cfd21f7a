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
	"                       expect its devices and rates still\n"
	"      --fail-on LEVEL  exit with 1 from 'warning' or from 'critical' on, and with 0 below\n"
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
	enum verdict fail_on; /* or VERDICT_HEALTHY */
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

static struct text summarize(const struct hwcnt_findings *findings, enum verdict verdict)
{
	const struct hwcnt_coverage *ports = hwcnt_findings_get_coverage(findings);
	const struct hwcnt_finding *worst = hwcnt_findings_get(findings, 0), *other;
	size_t more = 0;

	if (verdict == VERDICT_HEALTHY)
		return text_format(
			"%zu RDMA port%s healthy%s", ports->judged, plural(ports->judged),
			ports->unused ? text_format(", %zu unused", ports->unused).chars : "");
	if (verdict == VERDICT_UNKNOWN && !ports->unreadable)
		return text_format("no RDMA port found");
	if (verdict == VERDICT_UNKNOWN)
		return text_format("%zu RDMA port%s cannot be judged", ports->unreadable,
				   plural(ports->unreadable));
	while ((other = hwcnt_findings_get(findings, more + 1)) && other->severity != HWCNT_NOTE)
		more++;
	return text_format("%s: %s%s", finding_place(worst).chars,
			   text_printable(worst->text).chars,
			   more ? text_format(" (and %zu more)", more).chars : "");
}

static void print_text(const struct hwcnt_findings *findings, enum verdict verdict)
{
	const struct hwcnt_finding *finding;

	printf("%s: %s\n", verdict_name(verdict), summarize(findings, verdict).chars);
	for (size_t i = 0; (finding = hwcnt_findings_get(findings, i)); i++)
		print_finding(finding_place(finding).chars, finding,
			      hwcnt_findings_get(findings, i + 1));
}

static void print_json(const struct hwcnt_findings *findings, enum verdict verdict)
{
	const struct hwcnt_coverage *coverage = hwcnt_findings_get_coverage(findings);
	json_object *document = json_document(), *ports, *list;
	const struct hwcnt_finding *finding;

	json_add_text(document, "status", verdict_name(verdict));
	json_add_text(document, "summary", summarize(findings, verdict).chars);
	ports = json_add_object(document, "ports");
	json_add_number(ports, "judged", coverage->judged);
	json_add_number(ports, "unused", coverage->unused);
	json_add_number(ports, "unreadable", coverage->unreadable);
	list = json_add_array(document, "findings");
	for (size_t i = 0; (finding = hwcnt_findings_get(findings, i)); i++) {
		json_object *object = json_add_finding(list, finding);

		json_add_text(object, "device", finding->device);
		if (finding->port != HWCNT_NO_PORT)
			json_add_number(object, "port", finding->port);
		else
			json_add_null(object, "port");
	}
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

static enum verdict check(struct reading *reading, const struct request *request)
{
	struct hwcnt_findings *findings;
	struct hwcnt_snapshot *now;
	enum verdict verdict;
	struct vigil vigil;

	vigil_start(&vigil, reading, request->config, true);
	hwcnt_reader_set_deadline(reading->reader, DEADLINE_MS);
	vigil_keep(&vigil, request->since ? reading_load(reading, request->since) :
					    watch(reading, request->interval_ns ?: NS_PER_SECOND));
	now = reading_take(reading);
	findings = vigil_judge(&vigil, now);
	verdict = verdict_of(findings);
	/* A name that matches nothing is a slip, unless the findings say that it has vanished. */
	if (verdict != VERDICT_CRITICAL && *reading->device_globs)
		reading_check(reading, now);
	(reading->json ? print_json : print_text)(findings, verdict);

	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(now);
	vigil_finish(&vigil);
	return verdict;
}

static enum verdict parse_level(const char *text)
{
	if (!strcasecmp(text, "warning"))
		return VERDICT_WARNING;
	if (!strcasecmp(text, "critical"))
		return VERDICT_CRITICAL;
	errx(EXIT_USAGE, "--fail-on: '%s' is neither warning nor critical",
	     text_printable(text).chars);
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
		{ "fail-on", required_argument, NULL, OPTION_FAIL_ON },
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
			request.fail_on = parse_level(optarg);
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
	enum verdict verdict = VERDICT_HEALTHY;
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
	if (request.fail_on && verdict != VERDICT_UNKNOWN)
		return verdict >= request.fail_on;
	return verdict;
}
