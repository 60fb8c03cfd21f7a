// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt check: whether this host's RDMA ports are healthy. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "answer.h"
#include "commands.h"
#include "common/exit_status.h"
#include "common/ticker.h"
#include "health/skipped.h"
#include "health/verdict.h"
#include "health/monitor.h"
#include "launch.h"
#include "launcher/agent.h"
#include "saved.h"
#include "store/modules.h"
#include "store/expected.h"
#include "store/past.h"
#include "watch.h"

static const char usage[] =
	"Usage: hwcnt check [OPTION]... [DEVICE]...\n"
	"       hwcnt check [OPTION]... --saved FILE...\n"
	"       hwcnt check [OPTION]... --hosts LIST --launch COMMAND [DEVICE]...\n"
	"\n"
	"Says whether the RDMA ports are healthy, and if not, why and what to try. Exits with 0 if\n"
	"they are, 1 for a warning, 2 for something critical, and 3 if it cannot tell.\n"
	"\n"
	"  -i, --interval TIME  watch the counters for so long; the default is 1s\n"
	"      --since FILE     also judge their growth since this output of 'hwcnt show --json', and\n"
	"                       expect its devices and rates still\n"
	"      --since TIME     the same with the kept snapshots, as in 2h or 14:30\n"
	"      --accept         take these devices' deliberate changes as right, and check nothing\n" STORE_USAGE
		FAIL_ON_USAGE
	"      --saved          judge many hosts, from their snapshots and the JSON of 'stat --verbs'\n"
	"      --launch COMMAND judge many hosts now, with a launcher such as 'clush -w {}'\n"
	"      --timeout TIME   how long to wait for a launched host; the default is 30s\n"
	"      --hosts LIST     the hosts to expect, as in 'gpu[01-64]'\n"
	"      --find TEXT      name the host and port of each address, GID or LID in TEXT\n"
	"      --kinds          list the kinds of finding and their limits\n" CONFIG_USAGE
		DEVICE_USAGE ORIGIN_USAGE JSON_USAGE;

enum {
	OPTION_SINCE = OPTION_OF_COMMAND,
	OPTION_ACCEPT,
	OPTION_FAIL_ON,
	OPTION_KINDS,
	OPTION_SAVED,
	OPTION_LAUNCH,
	OPTION_TIMEOUT,
	OPTION_HOSTS,
	OPTION_FIND,
	OPTION_CONFIG,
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

struct result {
	struct hwcnt_findings *findings;
	enum hwcnt_verdict verdict;
	char *summary;
	struct past past; /* its period is NULL unless --since has a time */
};

/* With a @doubt, something was left unjudged, and so no fault is not enough for OK. */
static void conclude(struct result *result, const char *doubt)
{
	size_t size;
	FILE *stream = must(open_memstream(&result->summary, &size));
	int error;

	result->verdict = hwcnt_findings_get_verdict(result->findings);
	if (result->verdict == HWCNT_VERDICT_OK && doubt) {
		result->verdict = HWCNT_VERDICT_UNKNOWN;
		fprintf(stream, "%s; without it, ", doubt);
	}
	error = hwcnt_findings_write_summary(result->findings, stream);
	if (result->past.count)
		fprintf(stream, "; %s", past_describe(&result->past).chars);
	if (fclose(stream) || error)
		errx(EXIT_FAILURE, "out of memory");
}

static void print_text(const struct result *result, const struct hwcnt_snapshot *now)
{
	printf("%s: %s\n", hwcnt_verdict_name(result->verdict), result->summary);
	hwcnt_findings_write_text(result->findings, stdout, SIZE_MAX);
	print_skipped(now);
}

static void print_json(const struct result *result, const struct hwcnt_snapshot *now)
{
	json_object *document = json_verdict(result->verdict, result->summary, result->findings);

	if (result->past.period)
		json_add_past(document, &result->past);
	json_add_findings(document, result->findings);
	json_add_skipped(document, now);
	json_print(document, true);
}

static int check(struct reading *reading, const struct request *request)
{
	struct hwcnt_snapshot *saved = NULL, *before, *now;
	struct result result = {};
	struct monitor monitor;
	const char *doubt = NULL;
	uint64_t since_ns;
	int status, error;

	if (!monitor_start(&monitor, reading, request->config))
		doubt = "the configuration has an error";
	hwcnt_reader_set_deadline(reading->reader, DEADLINE_MS);
	if (request->since && parse_past_time(request->since, &since_ns))
		result.past = past_read(reading, monitor.policy, since_ns, TIME_NOW);
	else if (request->since)
		saved = reading_load(reading, request->since);
	if (result.past.period && !result.past.count)
		doubt = "no snapshot of the past is kept (see hwcnt-keep.timer)";
	before = watch(reading, request->interval_ns ?: DEFAULT_INTERVAL_NS);
	now = reading_take(reading);
	modules_add(reading, now, MODULES_QUICK_MS);
	if (result.past.count)
		error = hwcnt_period_check(result.past.period, result.past.baseline, before, now,
					   monitor.flags, &result.findings);
	else
		error = hwcnt_check(monitor.policy, saved, before, now,
				    monitor.flags | HWCNT_CHECK_SINCE_BASELINE, &result.findings);
	/* A clock that was set back must not hide what is wrong now. */
	if (error == -ERANGE) {
		doubt = "the earlier snapshot has a later time than this host's clock";
		warnx("%s, so its counters are not compared", doubt);
		error = hwcnt_check(monitor.policy, saved, before, now, monitor.flags,
				    &result.findings);
	}
	require_judged(error);
	conclude(&result, doubt);
	/* A name that matches nothing is a slip, unless the findings say that it has vanished. */
	if (result.verdict != HWCNT_VERDICT_CRITICAL && *reading->device_globs)
		reading_check(reading, now);
	if (reading->json)
		print_json(&result, now);
	else
		print_text(&result, now);
	status = check_exit_status(result.verdict, result.findings, request->fail_on);

	free(result.summary);
	past_free(&result.past);
	hwcnt_findings_free(result.findings);
	hwcnt_snapshot_free(now);
	hwcnt_snapshot_free(before);
	hwcnt_snapshot_free(saved);
	monitor_finish(&monitor);
	return status;
}

static void refuse_mixed_modes(const struct reading *reading, const struct request *request)
{
	const struct saved_request *saved = &request->saved;

	if (request->launch && !saved->hosts)
		errx(EXIT_USAGE, "--launch needs --hosts, to know whom to expect");
	if (request->launch && (saved->paths || request->accepts))
		errx(EXIT_USAGE, "--launch goes with neither --saved nor --accept");
	if (!request->launch && request->timeout_ns)
		errx(EXIT_USAGE, "--timeout goes with --launch");
	if (!saved->paths && !request->launch && (saved->hosts || saved->find))
		errx(EXIT_USAGE, "--hosts and --find need --saved or --launch");
	if (saved->paths && request->accepts)
		errx(EXIT_USAGE, "--accept is for this host, and --saved for others");
	if (saved->paths && !*saved->paths)
		errx(EXIT_USAGE, "--saved needs files or directories");
	if (saved->paths && (request->since || request->interval_ns || reading->sysfs))
		errx(EXIT_USAGE,
		     "--saved reads only its files, and takes no --since, --interval or --sysfs");
}

static struct request parse(struct reading *reading, int argc, char **argv, bool is_agent)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		ORIGIN_OPTIONS,
		JSON_OPTION,
		CONFIG_OPTION(OPTION_CONFIG),
		{ "interval", required_argument, NULL, 'i' },
		{ "since", required_argument, NULL, OPTION_SINCE },
		{ "accept", no_argument, NULL, OPTION_ACCEPT },
		STORE_OPTION,
		FAIL_ON_OPTION(OPTION_FAIL_ON),
		{ "kinds", no_argument, NULL, OPTION_KINDS },
		{ "saved", no_argument, NULL, OPTION_SAVED },
		{ "launch", required_argument, NULL, OPTION_LAUNCH },
		{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
		{ "hosts", required_argument, NULL, OPTION_HOSTS },
		{ "find", required_argument, NULL, OPTION_FIND },
		{},
	};
	struct request request = {};
	bool is_saved = false;
	int option;

	while ((option = reading_next_option(reading, argc, argv, DEVICE_LETTERS "i:", options)) !=
	       -1) {
		if (option == 'i')
			request.interval_ns =
				parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
		else if (option == OPTION_SINCE)
			request.since = optarg;
		else if (option == OPTION_ACCEPT)
			request.accepts = true;
		else if (option == OPTION_CONFIG)
			request.config = optarg;
		else if (option == OPTION_SAVED)
			is_saved = true;
		else if (option == OPTION_LAUNCH)
			request.launch = optarg;
		else if (option == OPTION_TIMEOUT)
			request.timeout_ns =
				parse_duration_ns("--timeout", optarg, SHORTEST_INTERVAL_NS);
		else if (option == OPTION_HOSTS)
			request.saved.hosts = optarg;
		else if (option == OPTION_FIND)
			request.saved.find = optarg;
		else if (option == OPTION_FAIL_ON)
			request.fail_on = parse_fail_on(optarg);
		else
			request.lists_kinds = true;
	}
	if (is_saved)
		request.saved.paths = argv + optind;
	else if (request.launch && !is_agent)
		/* The names of interfaces are for each host to look up. */
		for (int i = optind; i < argc; i++)
			reading_select_device(reading, argv[i]);
	else
		reading_select_devices(reading, argc, argv);
	refuse_mixed_modes(reading, &request);
	return request;
}

/* The last argument is the value of --since, or empty. check_launched() has added it. */
static int run_agent(int argc, char **argv)
{
	const char *since = argv[--argc];
	struct request request;
	struct reading reading;

	reading_init(&reading, "hwcnt check", usage, argc);
	request = parse(&reading, argc, argv, true);
	request.since = *since ? since : NULL;
	send_answer(&reading, &request);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}

int check_main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;
	struct request request;
	struct reading reading;
	char **agent_argv, **arguments;

	verdict_expect();
	agent_argv = agent_start(&argc, argv);
	if (agent_argv)
		return run_agent(argc, agent_argv);
	arguments = copy_arguments(argc, argv);
	reading_init(&reading, "hwcnt check", usage, argc);
	request = parse(&reading, argc, argv, false);
	if (request.lists_kinds)
		list_kinds();
	else if (request.accepts)
		expected_accept(&reading);
	else if (request.saved.paths)
		status = check_saved(&reading, &request.saved, request.config, request.fail_on);
	else if (request.launch)
		status = check_launched(&reading, &request, arguments);
	else
		status = check(&reading, &request);
	free_arguments(arguments);
	reading_finish(&reading);
	verdict_reached();
	return status;
}
