// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt diff: what changed between two saved snapshots, or between two times. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/exit_status.h"
#include "reading/listing.h"
#include "store/past.h"

static const char usage[] =
	"Usage: hwcnt diff [OPTION]... BEFORE AFTER\n"
	"       hwcnt diff [OPTION]... TIME [TIME]\n"
	"\n"
	"Tells what changed between two files from 'hwcnt show --json'. '-' is standard input.\n"
	"With times, such as 2h or 14:30, it adds up the kept snapshots. The second is 'now' if it is\n"
	"left out.\n"
	"\n" DEVICE_USAGE COUNTER_USAGE ALL_USAGE STORE_USAGE ORIGIN_USAGE JSON_USAGE;

static struct hwcnt_snapshot *diff_files(struct reading *reading, const char *first,
					 const char *second)
{
	struct hwcnt_snapshot *before = reading_load(reading, first);
	struct hwcnt_snapshot *after = reading_load(reading, second);
	struct hwcnt_snapshot *difference = difference_of(before, after);

	reading_check(reading, difference);
	report_missing(before, after);
	hwcnt_snapshot_free(after);
	hwcnt_snapshot_free(before);
	return difference;
}

static struct hwcnt_snapshot *diff_times(struct reading *reading, uint64_t start_ns,
					 uint64_t end_ns)
{
	struct hwcnt_snapshot *difference = NULL;
	struct past past;
	int error = 0;

	if (start_ns > end_ns)
		errx(EXIT_USAGE, "the first time is the later one; swap them");
	reading_add_origin(reading, HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP);
	past = past_read(reading, NULL, start_ns, end_ns);
	if (past.count < (end_ns == TIME_NOW ? 1 : 2))
		errx(EXIT_FAILURE, "too few snapshots of that time are kept in %s",
		     text_printable(store_of(reading)).chars);
	if (end_ns == TIME_NOW)
		error = hwcnt_period_add(past.period, reading_take(reading), 0);
	error = error ?: hwcnt_period_diff(past.period, &difference);
	if (error)
		errx(EXIT_FAILURE, "cannot compare the snapshots: %s", strerror(-error));
	reading_check(reading, difference);
	report_missing(past.first, difference);
	if (!reading->json)
		printf("From %s to %s\n", text_date(past.first_ns).chars,
		       text_date(hwcnt_snapshot_get_time_ns(difference)).chars);
	if (past.first_ns > past.asked_ns)
		warnx("%s", past_describe(&past).chars);
	past_free(&past);
	return difference;
}

static struct hwcnt_snapshot *diff_words(struct reading *reading, int count, char **words)
{
	uint64_t start_ns, end_ns = TIME_NOW;
	bool starts_at_time = count > 0 && parse_past_time(words[0], &start_ns);

	if (count != 2 && !(count == 1 && starts_at_time))
		errx(EXIT_USAGE, "name two snapshots, the earlier one first, or a time such as 2h");
	if (count == 2 && parse_past_time(words[1], &end_ns) != starts_at_time)
		errx(EXIT_USAGE, "name two files or two times, and not one of each");
	if (starts_at_time)
		return diff_times(reading, start_ns, end_ns);
	return diff_files(reading, words[0], words[1]);
}

int diff_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		COUNTER_OPTIONS,
		ORIGIN_OPTIONS,
		STORE_OPTION,
		JSON_OPTION,
		ALL_OPTION,
		{},
	};
	struct hwcnt_snapshot *difference;
	struct reading reading;

	reading_init(&reading, "hwcnt diff", usage, argc);
	reading_next_option(&reading, argc, argv, DEVICE_LETTERS COUNTER_LETTERS "a", options);
	difference = diff_words(&reading, argc - optind, argv + optind);
	if (reading.json)
		print_snapshot(difference, stdout, 0);
	else
		list_changes(&reading, difference, stdout);

	hwcnt_snapshot_free(difference);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
