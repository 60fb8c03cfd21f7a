// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt stat: what changed while a program ran. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/ticker.h"
#include "reading/listing.h"
#include "reading/workloads.h"

static const char usage[] =
	"Usage: hwcnt stat [OPTION]... -- PROGRAM [ARGUMENT]...\n"
	"\n"
	"Runs a program, tells on standard error how the ports' counters changed meanwhile, and\n"
	"exits with the program's status. The traffic of other programs counts too, but\n"
	"'--by program' tells the share of this one and its children.\n"
	"\n"
	"  -o, --output FILE    write the report to FILE\n" DEVICE_USAGE COUNTER_USAGE ALL_USAGE
		BY_USAGE ORIGIN_USAGE JSON_USAGE;

/* Twice the time for which the kernel serves hw_counters from its cache. */
#define CACHE_LIFESPAN_US 20000
/* A QP that lives between two readings is never seen. */
#define QP_INTERVAL_NS 50000000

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

/* Returns the exit status. The terminal's interrupt ends the program, and not the report. */
static int run(struct reading *reading, char **argv)
{
	uint64_t pause_ns = reading->by ? QP_INTERVAL_NS : NS_PER_SECOND;
	uint64_t due_ns = monotonic_ns() + pause_ns;
	sigset_t awaited, original;
	int status;
	pid_t pid;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGINT);
	sigaddset(&awaited, SIGQUIT);
	sigaddset(&awaited, SIGTERM);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &awaited, &original);
	/* A child that its parent leaves behind is then still seen to be the program's. */
	prctl(PR_SET_CHILD_SUBREAPER, reading->by == HWCNT_BY_PROGRAM);
	pid = spawn(argv, &original);

	while (!reap(pid, &status)) {
		uint64_t now = monotonic_ns(), left = due_ns > now ? due_ns - now : 0;
		const struct timespec wait = as_timespec(left);
		siginfo_t info;
		int received = sigtimedwait(&awaited, &info, &wait);

		/* The reader extends a narrow counter only if it sees each wrap. */
		if (received < 0)
			due_ns = take_in_passing(reading, pause_ns);
		else if (received != SIGCHLD && info.si_code == SI_USER)
			kill(pid, received);
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void report(const struct reading *reading, const struct hwcnt_snapshot *difference,
		   const char *program, FILE *stream)
{
	if (reading->json) {
		print_snapshot(difference, stream, 0);
		return;
	}
	fprintf(stream, "\nRDMA counters while '%s' ran, for %.3f s:\n\n",
		text_printable(program).chars,
		(double)hwcnt_snapshot_get_interval_ns(difference) / NS_PER_SECOND);
	list_changes(reading, difference, stream);
	if (reading->by) {
		putc('\n', stream);
		list_workloads(reading, difference, false, stream);
	}
}

int stat_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		COUNTER_OPTIONS,
		ORIGIN_OPTIONS,
		BY_OPTIONS,
		JSON_OPTION,
		ALL_OPTION,
		{ "output", required_argument, NULL, 'o' },
		{},
	};
	struct hwcnt_snapshot *before, *after, *difference;
	const char *path = NULL;
	struct reading reading;
	FILE *stream;
	int status;

	reading_init(&reading, "hwcnt stat", usage, argc);
	while (reading_next_option(&reading, argc, argv,
				   "+" DEVICE_LETTERS COUNTER_LETTERS "ao:", options) != -1)
		path = optarg;
	if (optind == argc)
		errx(EXIT_USAGE, "name a program to run, after '--'");
	workloads_start(&reading, HWCNT_KEEP_ENDED, 0);
	before = reading_take_first(&reading);
	stream = path ? fopen(path, "we") : stderr;
	if (!stream)
		err(EXIT_FAILURE, "%s", text_printable(path).chars);

	status = run(&reading, argv + optind);
	usleep(CACHE_LIFESPAN_US);
	after = reading_take(&reading);
	difference = difference_of(before, after);
	report_missing(before, after);
	report(&reading, difference, argv[optind], stream);
	if (path && (ferror(stream) | fclose(stream)))
		err(EXIT_FAILURE, "cannot write %s", text_printable(path).chars);

	hwcnt_snapshot_free(difference);
	hwcnt_snapshot_free(after);
	hwcnt_snapshot_free(before);
	reading_finish(&reading);
	return status;
}
