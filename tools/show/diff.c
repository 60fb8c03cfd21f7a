// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt diff: what changed between two saved snapshots. */
#include <err.h>
#include <stdlib.h>

#include "commands.h"
#include "common/exit_status.h"
#include "reading/listing.h"

static const char usage[] =
	"Usage: hwcnt diff [OPTION]... BEFORE AFTER\n"
	"\n"
	"Tells what changed between two files from 'hwcnt show --json'. '-' is standard input.\n"
	"\n" DEVICE_USAGE COUNTER_USAGE ALL_USAGE JSON_USAGE;

int diff_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS, COUNTER_OPTIONS, JSON_OPTION, ALL_OPTION, {},
	};
	struct hwcnt_snapshot *before, *after, *difference;
	struct reading reading;

	reading_init(&reading, "hwcnt diff", usage, argc);
	reading_next_option(&reading, argc, argv, DEVICE_LETTERS COUNTER_LETTERS "a", options);
	if (argc - optind != 2)
		errx(EXIT_USAGE, "name two snapshots, the earlier one first");
	before = reading_load(&reading, argv[optind]);
	after = reading_load(&reading, argv[optind + 1]);
	difference = difference_of(before, after);
	reading_check(&reading, difference);
	report_missing(before, after);
	if (reading.json)
		print_snapshot(difference, stdout, 0);
	else
		list_changes(&reading, difference, stdout);

	hwcnt_snapshot_free(difference);
	hwcnt_snapshot_free(after);
	hwcnt_snapshot_free(before);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
