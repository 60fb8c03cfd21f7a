// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt watch: what changes, interval by interval. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/ticker.h"
#include "reading/listing.h"
#include "reading/workloads.h"

static const char usage[] =
	"Usage: hwcnt watch [OPTION]... [DEVICE]...\n"
	"\n"
	"Prints how the counters change, and at what rate, until it is interrupted.\n"
	"\n"
	"  -i, --interval TIME  such as 250ms; the default is 1s\n"
	"  -n, --count N        stop after N intervals\n" DEVICE_USAGE COUNTER_USAGE ALL_USAGE
		BY_USAGE ORIGIN_USAGE
	"      --csv            print CSV, with a row for every counter\n"
	"  -j, --json           print a line of JSON for each interval\n";

static struct text timestamp(const struct hwcnt_snapshot *snapshot)
{
	uint64_t time_ns = hwcnt_snapshot_get_time_ns(snapshot);
	time_t seconds = (time_t)(time_ns / NS_PER_SECOND);
	struct tm parts;
	char text[32];

	strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &parts));
	return text_format("%s.%03" PRIu64 "Z", text, time_ns % NS_PER_SECOND / 1000000);
}

/* An apostrophe keeps a spreadsheet from taking a name for a formula. */
static void print_csv_text(const char *name, char end)
{
	struct text text = text_printable(name);
	const char *quote = strpbrk(text.chars, ",\"") ? "\"" : "";

	printf("%s%s", quote, *text.chars && strchr("=+-@", *text.chars) ? "'" : "");
	for (const char *c = text.chars; *c; c++)
		printf("%s%c", *c == '"' ? "\"" : "", *c);
	printf("%s%c", quote, end);
}

static void print_csv_row(const char *time, const struct scope *scope,
			  const struct hwcnt_value *value)
{
	printf("%s,", time);
	print_csv_text(hwcnt_device_get_name(scope->device), ',');
	if (scope->port)
		printf("%" PRIu32, hwcnt_port_get_number(scope->port));
	putchar(',');
	print_csv_text(value->name, ',');
	if (!value->unavailable)
		printf("%" PRIu64, value->value);
	putchar(',');
	if (value->flags & HWCNT_VALUE_HAS_RATE)
		printf("%.3f", value->rate);
	printf(",%s,", unit_of(value));
	print_csv_text(note_with_share(value).chars, '\n');
}

static void print_interval(const struct reading *reading, const struct hwcnt_snapshot *difference,
			   bool csv)
{
	struct text time = timestamp(difference);

	if (reading->json) {
		print_snapshot(difference, stdout, HWCNT_SAVE_ONE_LINE);
	} else if (csv) {
		for_each_scope(scope, difference)
			for_each_value(value, scope.values)
				if (listing_wants(reading, value))
					print_csv_row(time.chars, &scope, value);
	} else {
		puts(time.chars);
		if (reading->by)
			list_workloads(reading, difference, true, stdout);
		else
			list_changes(reading, difference, stdout);
		putchar('\n');
	}
}

/* Waits for the next tick, and meanwhile reads a fast port as often as --by needs. */
static bool await_tick(struct reading *reading, struct ticker *ticker,
		       const struct hwcnt_snapshot *latest)
{
	struct ticker between = { .interval_ns = shorten_pause(latest, ticker->interval_ns),
				  .due_ns = ticker->due_ns };

	while (monotonic_ns() + between.interval_ns < ticker->due_ns + ticker->interval_ns) {
		if (!ticker_wait(&between))
			return false;
		hwcnt_snapshot_free(reading_take(reading));
	}
	return ticker_wait(ticker);
}

static void watch(struct reading *reading, uint64_t interval_ns, uint64_t count, bool csv)
{
	struct ticker ticker = ticker_start(interval_ns);
	struct hwcnt_snapshot *before = reading_take_first(reading);

	if (csv)
		puts("time,device,port,counter,change,rate,unit,note");
	while (count-- && !fflush(stdout) && await_tick(reading, &ticker, before)) {
		struct hwcnt_snapshot *after = reading_take(reading);
		struct hwcnt_snapshot *difference = difference_of(before, after);

		report_missing(before, after);
		print_interval(reading, difference, csv);
		hwcnt_snapshot_free(difference);
		hwcnt_snapshot_free(before);
		before = after;
	}
	hwcnt_snapshot_free(before);
}

int watch_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		COUNTER_OPTIONS,
		ORIGIN_OPTIONS,
		BY_OPTIONS,
		JSON_OPTION,
		ALL_OPTION,
		{ "interval", required_argument, NULL, 'i' },
		{ "count", required_argument, NULL, 'n' },
		{ "csv", no_argument, NULL, OPTION_OF_COMMAND },
		{},
	};
	uint64_t interval_ns = NS_PER_SECOND, count = UINT64_MAX;
	struct reading reading;
	bool csv = false;
	int option;

	reading_init(&reading, "hwcnt watch", usage, argc);
	while ((option = reading_next_option(&reading, argc, argv,
					     DEVICE_LETTERS COUNTER_LETTERS "ai:n:", options)) !=
	       -1) {
		if (option == 'i')
			interval_ns = parse_duration_ns("--interval", optarg, SHORTEST_INTERVAL_NS);
		else if (option == 'n')
			count = parse_count("--count", optarg);
		else
			csv = true;
	}
	if (csv && reading.json)
		errx(EXIT_USAGE, "give only one of --csv and --json");
	if (csv && reading.by)
		errx(EXIT_USAGE, "--csv has no column for workloads; use --json with --by");
	reading_select_devices(&reading, argc, argv);
	workloads_start(&reading, 0, 0);
	watch(&reading, interval_ns, count, csv);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
