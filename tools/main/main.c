// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The hwcnt command, which hands over to a subcommand. */
#include <err.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cc/commands.h"
#include "check/commands.h"
#include "common/exit_status.h"
#include "explain/commands.h"
#include "export/commands.h"
#include "fabric/commands.h"
#include "flow/commands.h"
#include "optional/commands.h"
#include "probe/commands.h"
#include "replay/commands.h"
#include "run/commands.h"
#include "sample/commands.h"
#include "setup/commands.h"
#include "show/commands.h"
#include "top/commands.h"

struct command {
	const char *name;
	/* Its options start at argv[1]. Returns the exit status. */
	int (*main)(int argc, char **argv);
	const char *summary;
};

/* A row with no name is the heading of those that follow. */
static const struct command commands[] = {
	{ .summary = "Find what is wrong" },
	{ "check", check_main, "say whether this host's ports are healthy, and if not, why" },
	{ "fabric", fabric_main, "find the bad cables of a whole InfiniBand fabric" },
	{ "probe", probe_main, "find the bad link of a RoCE fabric, from the hosts alone" },
	{ "replay", replay_main, "tell which connections of a capture lost time, and why" },
	{ "explain", explain_main, "say what a counter, a finding or an error means" },
	{ .summary = "Watch the counters" },
	{ "show", show_main, "print the counters of any vendor's devices" },
	{ "watch", watch_main, "print their rates, as a table, CSV or JSON lines" },
	{ "top", top_main, "follow ports, errors and QPs on the whole screen" },
	{ "diff", diff_main, "tell what changed between two saved snapshots" },
	{ "sample", sample_main, "have a port count for an exact window of time" },
	{ "export", export_main, "serve the counters and the findings to Prometheus" },
	{ .summary = "Measure and test a program" },
	{ "stat", stat_main, "tell what changed while a program ran" },
	{ "flow", flow_main, "count the frames that match a rule" },
	{ "run", run_main, "run a verbs program with an embedded device" },
	{ .summary = "Set up a host" },
	{ "apply", apply_main, "create and set up devices as the configuration says" },
	{ "optional", optional_main, "list and switch optional counters" },
	{ "cc", cc_main, "show, set and simulate congestion control" },
	{ "doctor", doctor_main, "say why no hwcnt device shows up" },
	{},
};

static void print_usage(void)
{
	fputs("Usage: hwcnt COMMAND [ARGUMENT]...\n"
	      "       hwcnt [--json] [--sysfs DIR] [-d GLOB] [-x GLOB]\n"
	      "       hwcnt --help | --version\n"
	      "\n"
	      "With no command, prints a line for each RDMA port.\n",
	      stdout);
	for (const struct command *command = commands; command->summary; command++) {
		if (command->name)
			printf("  %-10s%s\n", command->name, command->summary);
		else
			printf("\n%s:\n", command->summary);
	}
	fputs("\n'hwcnt COMMAND --help' describes a command.\n", stdout);
}

static int dispatch(int argc, char **argv)
{
	char help_option[] = "--help", *asking[4] = {};

	if (!strcmp(argv[0], "help") && argc > 1 && argv[1][0] != '-') {
		int count = 0;

		/* Other words are dropped: a command could take them for a program to run. */
		asking[count++] = argv[1];
		if (argc > 2 && !strcmp(argv[1], "cc") && !strcmp(argv[2], "sim"))
			asking[count++] = argv[2];
		asking[count++] = help_option;
		argc = count;
		argv = asking;
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		print_usage();
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		puts("hwcnt " HWCNT_VERSION);
		return EXIT_SUCCESS;
	}
	if (argv[0][0] == '-')
		return summary_main(argc + 1, argv - 1);
	for (const struct command *command = commands; command->summary; command++) {
		if (command->name && !strcmp(argv[0], command->name)) {
			/* getopt starts its messages with this. */
			argv[0] = program_invocation_short_name;
			return command->main(argc, argv);
		}
	}
	errx(EXIT_USAGE, "unknown command '%s'; see 'hwcnt --help'", argv[0]);
}

int main(int argc, char **argv)
{
	int status;

	/* Only the character set: numbers and messages are the same in every locale. */
	setlocale(LC_CTYPE, "");
	argv[0] = program_invocation_short_name;
	status = argc < 2 ? summary_main(argc, argv) : dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return status;
}
