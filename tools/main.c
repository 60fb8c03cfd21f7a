// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The hwcnt command, which hands over to a subcommand. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

static const struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "replay", replay_main, "count the RDMA traffic of a capture" },
	{ "run", run_main, "run a verbs program with an embedded device" },
	{},
};

static void print_usage(FILE *stream)
{
	fputs("Usage: hwcnt COMMAND [ARGUMENT]...\n"
	      "       hwcnt --help | --version\n"
	      "\n"
	      "Commands:\n",
	      stream);
	for (const struct command *command = commands; command->name; command++)
		fprintf(stream, "  %-10s%s\n", command->name, command->summary);
	fputs("\n'hwcnt COMMAND --help' describes a command.\n", stream);
}

static int dispatch(int argc, char **argv)
{
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		puts("hwcnt " HWCNT_VERSION);
		return EXIT_SUCCESS;
	}
	for (const struct command *command = commands; command->name; command++) {
		if (!strcmp(argv[0], command->name)) {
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

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return status;
}
