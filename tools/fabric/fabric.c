// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt fabric: which cables of an InfiniBand fabric need attention. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/ticker.h"
#include "health/verdict.h"
#include "health/monitor.h"
#include "html.h"
#include "fabric_options/fabric_options.h"
#include "table.h"

static const char usage[] =
	"Usage: hwcnt fabric [OPTION]...\n"
	"\n"
	"Reads every port of the InfiniBand fabric, and names the cables that need attention. Exits\n"
	"with 0 if none does, 1 for a warning, 2 for something critical, and 3 if it cannot tell.\n"
	"Without --since or --interval it judges the totals, which may be old.\n"
	"\n"
	"  -i, --interval TIME  sweep twice, so long apart, and judge the growth\n"
	"      --since FILE     judge the growth since this output of 'hwcnt fabric --json', and\n"
	"                       expect its nodes, cables and rates still\n"
	"      --topology FILE  take only the topology from such a file, to spare a discovery\n"
	"      --hosts LIST     only the cables of these hosts, as in 'gpu[01-64]', and those that\n"
	"                       their traffic to each other can cross\n"
	"  -a, --all            also print a row for every cable\n"
	"      --html FILE      also draw the fabric, as a web page that needs no other file\n"
	"      --config FILE    expectations and limits, by the nodes' names\n" FAIL_ON_USAGE
		FABRIC_USAGE JSON_USAGE;

enum {
	OPTION_SINCE = OPTION_OF_COMMAND,
	OPTION_TOPOLOGY,
	OPTION_CONFIG,
	OPTION_HTML,
	OPTION_HOSTS,
	OPTION_FAIL_ON,
};

struct request {
	struct reading reading;
	struct hwcnt_fabric *fabric;
	struct hwcnt_policy *policy;
	uint64_t interval_ns;
	const char *since;
	const char *topology;
	const char *html;
	char **hosts; /* or NULL for the whole fabric */
	enum hwcnt_verdict fail_on;
};

/* libibumad and ibsim's stand-in for it write warnings of their own, with no switch for that. */
static struct hwcnt_snapshot *sweep(struct hwcnt_fabric *fabric)
{
	int kept = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), nowhere, error;
	char cause[HWCNT_CAUSE_SIZE];
	struct hwcnt_snapshot *result;

	nowhere = kept < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (nowhere >= 0) {
		dup2(nowhere, STDERR_FILENO);
		close(nowhere);
	}
	error = hwcnt_fabric_sweep(fabric, &result, cause);
	if (kept >= 0) {
		dup2(kept, STDERR_FILENO);
		close(kept);
	}
	if (error)
		errx(EXIT_FAILURE, "%s", text_printable(cause).chars);
	hwcnt_fabric_set_max_age(fabric, HWCNT_FABRIC_MAX_AGE_S);
	return result;
}

static struct hwcnt_snapshot *start_from(const struct request *request, const char *path)
{
	struct hwcnt_snapshot *saved = reading_load(&request->reading, path);

	if (!hwcnt_snapshot_get_sweep(saved))
		errx(EXIT_FAILURE,
		     "%s is a host's snapshot; save a sweep with 'hwcnt fabric --json'",
		     text_printable(path).chars);
	if (hwcnt_fabric_set_topology(request->fabric, saved))
		errx(EXIT_FAILURE, "out of memory");
	return saved;
}

static struct hwcnt_snapshot *watch(const struct request *request)
{
	struct hwcnt_snapshot *before = sweep(request->fabric);
	const struct timespec pause = as_timespec(request->interval_ns);

	nanosleep(&pause, NULL);
	return before;
}

static bool share_a_node(const struct hwcnt_snapshot *a, const struct hwcnt_snapshot *b)
{
	const struct hwcnt_device *device;

	for (size_t i = 0; (device = hwcnt_snapshot_get_device(a, i)); i++)
		if (hwcnt_snapshot_find_device(b, hwcnt_device_get_name(device)))
			return true;
	return false;
}

static void print_text(const struct hwcnt_snapshot *now, const struct hwcnt_findings *findings)
{
	printf("%s: %s\n", hwcnt_verdict_name(hwcnt_findings_get_verdict(findings)),
	       fabric_summary(now, findings).chars);
	hwcnt_findings_write_text(findings, stdout, SIZE_MAX);
}

/* Returns the cables that were judged, or NULL for all. */
static struct hwcnt_cables *judge(const struct request *request, const struct hwcnt_snapshot *saved,
				  const struct hwcnt_snapshot *before,
				  const struct hwcnt_snapshot *now,
				  struct hwcnt_findings **findings)
{
	struct hwcnt_cables *cables = NULL;
	int error;

	if (!request->hosts) {
		require_judged(hwcnt_check(request->policy, saved, before, now, 0, findings));
		return NULL;
	}
	error = hwcnt_cables_check(request->policy, saved, before, now,
				   (const char *const *)request->hosts, findings, &cables);
	if (error == -ENOENT)
		errx(EXIT_FAILURE,
		     "--hosts: the fabric has none of these hosts; an adapter's description, or its name in --node-name-map, must start with its host's name");
	require_judged(error);
	return cables;
}

static enum hwcnt_verdict fabric_options(const struct request *request)
{
	struct hwcnt_snapshot *saved = NULL, *first = NULL, *growth = NULL, *now;
	const struct hwcnt_snapshot *before;
	struct hwcnt_findings *findings;
	struct hwcnt_cables *cables;
	enum hwcnt_verdict verdict;

	if (request->since)
		saved = start_from(request, request->since);
	if (request->topology)
		hwcnt_snapshot_free(start_from(request, request->topology));
	else /* A file may be of any age, so it serves only to name the nodes that are silent. */
		hwcnt_fabric_set_max_age(request->fabric, 0);
	if (request->interval_ns)
		first = watch(request);
	now = sweep(request->fabric);
	if (saved && !share_a_node(saved, now))
		errx(EXIT_FAILURE, "%s has no node of this fabric; --via chooses another port",
		     text_printable(request->since).chars);
	before = first ?: saved;
	cables = judge(request, saved, before, now, &findings);
	if (before)
		growth = difference_of(before, now);
	verdict = hwcnt_findings_get_verdict(findings);
	hwcnt_cables_limit(cables, saved ?: first);
	hwcnt_cables_limit(cables, now);
	hwcnt_cables_limit(cables, growth);
	hwcnt_cables_free(cables);

	if (request->html)
		draw_fabric(growth ?: now, saved ?: first, findings, request->html);
	if (request->reading.json)
		fabric_print_json(now, growth, findings);
	else
		print_text(now, findings);
	if (request->reading.all && !request->reading.json) {
		putchar('\n');
		print_cables(growth ?: now, growth);
	}

	hwcnt_findings_free(findings);
	hwcnt_snapshot_free(growth);
	hwcnt_snapshot_free(now);
	hwcnt_snapshot_free(first);
	hwcnt_snapshot_free(saved);
	return verdict;
}

static void parse_hosts(struct request *request, const char *list)
{
	char cause[HWCNT_CAUSE_SIZE];

	if (request->hosts)
		errx(EXIT_USAGE, "--hosts: give it once, with commas between the names");
	if (hwcnt_hosts_expand(list, &request->hosts, cause))
		errx(EXIT_USAGE, "--hosts: %s", text_printable(cause).chars);
}

static void parse(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		FABRIC_OPTIONS,
		JSON_OPTION,
		ALL_OPTION,
		CONFIG_OPTION(OPTION_CONFIG),
		FAIL_ON_OPTION(OPTION_FAIL_ON),
		{ "interval", required_argument, NULL, 'i' },
		{ "since", required_argument, NULL, OPTION_SINCE },
		{ "topology", required_argument, NULL, OPTION_TOPOLOGY },
		{ "html", required_argument, NULL, OPTION_HTML },
		{ "hosts", required_argument, NULL, OPTION_HOSTS },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option;

	while ((option = reading_next_option(&request->reading, argc, argv, "ahi:", options)) !=
	       -1) {
		if (fabric_option(request->fabric, option, optarg))
			continue;
		if (option == 'i')
			request->interval_ns =
				parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
		else if (option == OPTION_SINCE)
			request->since = optarg;
		else if (option == OPTION_FAIL_ON)
			request->fail_on = parse_fail_on(optarg);
		else if (option == OPTION_HTML)
			request->html = optarg;
		else if (option == OPTION_HOSTS)
			parse_hosts(request, optarg);
		else if (option == OPTION_TOPOLOGY)
			request->topology = optarg;
		else if (!read_policy(request->policy, optarg, false))
			exit(EXIT_FAILURE);
	}
	if (optind < argc)
		errx(EXIT_USAGE, "unexpected '%s'; the port to sweep from goes after --via",
		     text_printable(argv[optind]).chars);
}

int fabric_main(int argc, char **argv)
{
	struct request request = { .fabric = must(hwcnt_fabric_new()),
				   .policy = must(hwcnt_policy_new()) };
	enum hwcnt_verdict verdict;

	verdict_expect();
	reading_init(&request.reading, "hwcnt fabric", usage, argc);
	parse(&request, argc, argv);
	verdict = fabric_options(&request);
	reading_finish(&request.reading);
	free(request.hosts);
	hwcnt_policy_free(request.policy);
	hwcnt_fabric_free(request.fabric);
	verdict_reached();
	return verdict_exit_status(verdict, request.fail_on);
}
