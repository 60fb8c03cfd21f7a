// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt stat: what changed while a program ran. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/collector.h"
#include "commands.h"
#include "common/exit_status.h"
#include "common/ticker.h"
#include "findings/judge.h"
#include "launch/preload.h"
#include "reading/listing.h"
#include "reading/workloads.h"
#include "stat_verbs.h"

static const char usage[] =
	"Usage: hwcnt stat [OPTION]... -- PROGRAM [ARGUMENT]...\n"
	"\n"
	"Runs a program, tells on standard error how the ports' counters changed meanwhile, and\n"
	"exits with the program's status. The traffic of other programs counts too, but\n"
	"'--by program' tells the share of this one and its children.\n"
	"\n"
	"      --verbs          also count the program's verbs calls for each QP, and tell what\n"
	"                       failed; SIGUSR1 to hwcnt asks for a report while it runs\n"
	"  -o, --output FILE    write the report to FILE\n" DEVICE_USAGE COUNTER_USAGE
	"  -a, --all            also the counters that did not change, and all QPs\n" BY_USAGE
		ORIGIN_USAGE JSON_USAGE;

/* Twice the time for which the kernel serves hw_counters from its cache. */
#define CACHE_LIFESPAN_US 20000
/* A QP that lives between two readings is never seen. */
#define QP_INTERVAL_NS 50000000
/* Launchers follow SIGTERM with SIGKILL for every process, Open MPI after one second. */
#define GRACE_NS 500000000
#define NEVER UINT64_MAX
#define MOST_FINDINGS 10

struct measurement {
	struct reading reading;
	char **argv;
	const char *path; /* or NULL for standard error */
	FILE *stream;
	struct hwcnt_snapshot *before;
	struct collector *collector; /* with --verbs */
};

static void print_ports(const struct reading *reading, const struct hwcnt_snapshot *difference,
			FILE *stream)
{
	list_changes(reading, difference, stream);
	if (reading->by) {
		putc('\n', stream);
		list_workloads(reading, difference, false, stream);
	}
}

static void print_heading(const struct measurement *measurement, const char *subject,
			  const struct hwcnt_snapshot *difference, bool is_running)
{
	fprintf(measurement->stream, "\n%s while '%s' %s %.3f s:\n\n", subject,
		text_printable(measurement->argv[0]).chars,
		is_running ? "is running, after" : "ran, for",
		(double)hwcnt_snapshot_get_interval_ns(difference) / NS_PER_SECOND);
}

/* The findings come last, where a terminal still shows them. */
static void print_text(const struct measurement *measurement, const struct verbs_result *result)
{
	const struct reading *reading = &measurement->reading;
	FILE *stream = measurement->stream;

	print_heading(measurement, "Verbs calls", result->difference, result->is_running);
	print_verbs(result->report, reading->all, stream);
	if (hwcnt_snapshot_get_device(result->difference, 0)) {
		fputs("\nThe ports' own counters for that time, with other programs' traffic:\n\n",
		      stream);
		print_ports(reading, result->difference, stream);
	} else if (result->report->qp_count) {
		fputs("\nNo port's own counters can be read from outside the program.\n", stream);
	}
	if (hwcnt_findings_get(result->findings, 0)) {
		fputs("\nFindings:\n\n", stream);
		hwcnt_findings_write_text(result->findings, stream,
					  reading->all ? SIZE_MAX : MOST_FINDINGS);
	} else if (result->report->qp_count) {
		fputs("\nNo findings in what could be seen.\n", stream);
	}
}

/* A file holds one JSON document. A link such as /dev/stdout may lead to the program's output. */
static void drop_earlier_json(const struct measurement *measurement)
{
	struct stat status;

	if (!measurement->path || lstat(measurement->path, &status) || !S_ISREG(status.st_mode))
		return;
	if (!ftruncate(fileno(measurement->stream), 0))
		rewind(measurement->stream);
}

static void report_verbs(const struct measurement *measurement,
			 const struct hwcnt_snapshot *difference, bool is_running)
{
	struct verbs_report *report = must(collector_report(measurement->collector));
	struct verbs_result result = { report, difference, .is_running = is_running };
	int error = judge_verbs(report, difference, &result.findings);

	if (error)
		errx(EXIT_FAILURE, "cannot judge the verbs calls: %s", strerror(-error));
	if (measurement->reading.json) {
		drop_earlier_json(measurement);
		print_verbs_json(&result, measurement->stream);
	} else {
		print_text(measurement, &result);
	}
	hwcnt_findings_free(result.findings);
	collector_free_report(report);
}

static void report(struct measurement *measurement, bool is_running)
{
	struct hwcnt_snapshot *after = reading_take(&measurement->reading);
	struct hwcnt_snapshot *difference = difference_of(measurement->before, after);

	report_missing(measurement->before, after);
	if (measurement->collector) {
		report_verbs(measurement, difference, is_running);
	} else if (measurement->reading.json) {
		print_snapshot(difference, measurement->stream, 0);
	} else {
		print_heading(measurement, "RDMA counters", difference, false);
		print_ports(&measurement->reading, difference, measurement->stream);
	}
	fflush(measurement->stream);
	hwcnt_snapshot_free(difference);
	hwcnt_snapshot_free(after);
}

static pid_t spawn(char **argv, const sigset_t *mask)
{
	posix_spawnattr_t attributes;
	pid_t pid;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	errno = posix_spawnp(&pid, argv[0], NULL, &attributes, argv, environ);
	if (errno)
		err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s",
		    text_printable(argv[0]).chars);
	posix_spawnattr_destroy(&attributes);
	return pid;
}

/* Returns whether @pid has ended. The others are its orphans. */
static bool reap(pid_t pid, int *status)
{
	pid_t ended;

	do
		ended = waitpid(-1, status, WNOHANG);
	while (ended > 0 && ended != pid);
	return ended == pid;
}

static void block_signals(bool counts_verbs, sigset_t *awaited, sigset_t *original)
{
	sigemptyset(awaited);
	sigaddset(awaited, SIGCHLD);
	sigaddset(awaited, SIGINT);
	sigaddset(awaited, SIGQUIT);
	sigaddset(awaited, SIGTERM);
	if (counts_verbs) {
		sigaddset(awaited, SIGHUP);
		sigaddset(awaited, SIGUSR1);
		sigaddset(awaited, SIGUSR2);
		/* Nobody may be left to read a report that is written while the program runs. */
		sigaddset(awaited, SIGPIPE);
	}
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, awaited, original);
}

/* When each task is next to be done. */
struct schedule {
	uint64_t reading_ns;
	uint64_t harvest_ns;
	uint64_t report_ns;
};

/* Returns the time until the next task. */
static struct timespec do_due_tasks(struct measurement *measurement, struct schedule *due)
{
	struct reading *reading = &measurement->reading;
	uint64_t now = monotonic_ns(), next;

	/* The reader extends a narrow counter only if it sees each wrap. */
	if (now >= due->reading_ns)
		due->reading_ns =
			take_in_passing(reading, reading->by ? QP_INTERVAL_NS : NS_PER_SECOND);
	if (now >= due->harvest_ns) {
		collector_harvest(measurement->collector);
		due->harvest_ns = now + HARVEST_INTERVAL_NS;
	}
	if (now >= due->report_ns) {
		report(measurement, true);
		due->report_ns = NEVER;
	}
	now = monotonic_ns();
	next = MIN(due->reading_ns, MIN(due->harvest_ns, due->report_ns));
	return as_timespec(next > now ? next - now : 0);
}

/* Returns the exit status. The terminal's interrupt ends the program, and not the report. */
static int run(struct measurement *measurement)
{
	enum hwcnt_by by = measurement->reading.by;
	struct schedule due = {
		.reading_ns = monotonic_ns() + (by ? QP_INTERVAL_NS : NS_PER_SECOND),
		.harvest_ns = measurement->collector ? 0 : NEVER,
		.report_ns = NEVER,
	};
	sigset_t awaited, original;
	int status;
	pid_t pid;

	block_signals(measurement->collector, &awaited, &original);
	/* A child that its parent leaves behind is then still seen to be the program's. */
	prctl(PR_SET_CHILD_SUBREAPER, by == HWCNT_BY_PROGRAM);
	pid = spawn(measurement->argv, &original);

	while (!reap(pid, &status)) {
		const struct timespec wait = do_due_tasks(measurement, &due);
		siginfo_t info;
		int received = sigtimedwait(&awaited, &info, &wait);

		if (received < 0 || received == SIGCHLD || received == SIGPIPE)
			continue;
		if (received == SIGUSR1)
			due.report_ns = 0;
		else if (info.si_code == SI_USER)
			kill(pid, received);
		if (received == SIGTERM && measurement->collector)
			due.report_ns = MIN(due.report_ns, monotonic_ns() + GRACE_NS);
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Returns whether --verbs was given. */
static bool parse(struct measurement *measurement, int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		COUNTER_OPTIONS,
		ORIGIN_OPTIONS,
		BY_OPTIONS,
		JSON_OPTION,
		ALL_OPTION,
		{ "output", required_argument, NULL, 'o' },
		{ "verbs", no_argument, NULL, OPTION_OF_COMMAND },
		{},
	};
	bool counts_verbs = false;
	int option;

	reading_init(&measurement->reading, "hwcnt stat", usage, argc);
	while ((option = reading_next_option(&measurement->reading, argc, argv,
					     "+" DEVICE_LETTERS COUNTER_LETTERS "ao:", options)) !=
	       -1) {
		if (option == 'o')
			measurement->path = optarg;
		else
			counts_verbs = true;
	}
	if (optind == argc)
		errx(EXIT_USAGE, "name a program to run, after '--'");
	measurement->argv = argv + optind;
	return counts_verbs;
}

static void start(struct measurement *measurement, bool counts_verbs)
{
	struct reading *reading = &measurement->reading;
	const char *path = measurement->path;

	workloads_start(reading, HWCNT_KEEP_ENDED, 0);
	measurement->before = reading_take(reading);
	/* The program may bring a device of its own, as "hwcnt run" does. */
	if (!counts_verbs || *reading->device_globs ||
	    hwcnt_snapshot_get_device(measurement->before, 0))
		reading_check(reading, measurement->before);
	if (counts_verbs) {
		preload_counting();
		measurement->collector = collector_new();
		if (!measurement->collector)
			err(EXIT_FAILURE, "cannot make the shared memory for --verbs%s",
			    errno == EFBIG ? " under this 'ulimit -f'" : "");
	}
	/* Or the output of the program, and of other ranks, lands in the middle of a line. */
	if (counts_verbs && !path)
		setvbuf(stderr, NULL, _IOLBF, 0);
	measurement->stream = path ? fopen(path, "we") : stderr;
	if (!measurement->stream)
		err(EXIT_FAILURE, "%s", text_printable(path).chars);
}

int stat_main(int argc, char **argv)
{
	struct measurement measurement = {};
	int status;

	start(&measurement, parse(&measurement, argc, argv));
	status = run(&measurement);
	/* At once, since a request that is outstanding ages until its process is seen to end. */
	if (measurement.collector)
		collector_harvest(measurement.collector);
	usleep(CACHE_LIFESPAN_US);
	report(&measurement, false);
	if (measurement.path && (ferror(measurement.stream) | fclose(measurement.stream)))
		err(EXIT_FAILURE, "cannot write %s", text_printable(measurement.path).chars);

	collector_free(measurement.collector);
	hwcnt_snapshot_free(measurement.before);
	reading_finish(&measurement.reading);
	return status;
}
