// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt with no command: a line for each port. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "reading/listing.h"

static const char usage[] =
	"Usage: hwcnt [OPTION]...\n"
	"\n"
	"Prints a line for each RDMA port. A figure may be marked as approximate (~), as\n"
	"saturated (>), as leaving out errors (+), or as leaving out unknown counters (?).\n"
	"\n" DEVICE_USAGE ORIGIN_USAGE JSON_USAGE;

static const char *or_dash(const char *text)
{
	return text ? text : "-";
}

static void add_total(struct table *table, const struct scope *scope, const char *name)
{
	const struct hwcnt_value *value = scope_find(scope, name);

	table_add(table, "%s", value ? marked((double)value->value, value->flags).chars : "-");
}

static void add_congestion(struct table *table, const struct scope *scope)
{
	struct hwcnt_sum sum;

	table_add(table, "%s",
		  hwcnt_port_sum(scope->port, NULL, HWCNT_SUM_CONGESTION, &sum) ?
			  marked((double)sum.value, sum.flags).chars :
			  "-");
}

static void add_errors(struct table *table, const struct scope *scope)
{
	struct hwcnt_sum sum;
	bool has_sum = hwcnt_port_sum(scope->port, NULL, HWCNT_SUM_ERRORS, &sum);

	table_add(table, "%s", marked(has_sum ? (double)sum.value : -1, sum.flags).chars);
	if (sum.value || sum.flags & HWCNT_VALUE_OTHER_ERROR)
		table_highlight(table);
}

static void add_port(struct table *table, const struct scope *scope)
{
	uint64_t rate = hwcnt_port_get_rate_bps(scope->port);

	table_add(table, "%s", scope_name(scope).chars);
	table_add(table, "%s", hwcnt_device_get_driver(scope->device));
	table_add(table, "%s", or_dash(hwcnt_port_get_state(scope->port)));
	if (rate)
		table_add(table, "%g", (double)rate / 1e9);
	else
		table_add(table, "-");
	table_add(table, "%s", or_dash(hwcnt_port_get_netdev(scope->port)));
	add_total(table, scope, "rx_bytes");
	add_total(table, scope, "tx_bytes");
	add_total(table, scope, "rx_packets");
	add_total(table, scope, "tx_packets");
	add_congestion(table, scope);
	add_errors(table, scope);
}

/* One reason is often the whole story, as in a container. */
static void report_unavailable(const struct hwcnt_snapshot *snapshot)
{
	const char *reason = NULL;
	struct text first;
	size_t count = 0;

	for_each_scope(scope, snapshot) {
		for_each_value(value, scope.values) {
			if (!value->unavailable || !(value->flags & HWCNT_VALUE_RAW) ||
			    value->flags & HWCNT_VALUE_ABSENT || count++)
				continue;
			first = text_format("%s %s", scope_name(&scope).chars, value->name);
			reason = value->unavailable;
		}
	}
	fflush(stdout);
	if (reason)
		warnx("%s is unavailable: %s", text_printable(first.chars).chars,
		      text_printable(reason).chars);
	if (count > 1)
		warnx("%zu more unavailable; 'hwcnt show' lists them", count - 1);
}

static void report_left_out(const struct hwcnt_snapshot *snapshot, uint32_t flag, const char *what)
{
	struct text first;
	size_t count = 0;

	for_each_scope(scope, snapshot)
		for_each_value(value, scope.values)
			if (value->flags & flag && (value->value || flag == HWCNT_VALUE_UNKNOWN) &&
			    !count++)
				first = text_format("%s %s", scope_name(&scope).chars, value->name);
	if (count)
		warnx("%s: %s%s; see 'hwcnt show'", what, text_printable(first.chars).chars,
		      count > 1 ? text_format(" and %zu more", count - 1).chars : "");
}

static void print_summary(const struct hwcnt_snapshot *snapshot)
{
	struct table table = table_create((const char *[]){
		"PORT", "DRIVER", "STATE", ">GBIT/S", "NETDEV", ">RX BYTES", ">TX BYTES",
		">RX PKTS", ">TX PKTS", ">CONGESTION", ">ERRORS", NULL });

	for_each_scope(scope, snapshot)
		if (scope.port)
			add_port(&table, &scope);
	table_print(&table);
	report_unavailable(snapshot);
	report_left_out(snapshot, HWCNT_VALUE_OTHER_ERROR,
			"ERRORS (+) leaves out errors that have no common name");
	report_left_out(snapshot, HWCNT_VALUE_UNKNOWN,
			"ERRORS (?) leaves out unknown counters, which may count errors");
}

int summary_main(int argc, char **argv)
{
	static const struct option options[] = { DEVICE_OPTIONS, ORIGIN_OPTIONS, JSON_OPTION, {} };
	struct hwcnt_snapshot *snapshot;
	struct reading reading;

	reading_init(&reading, "hwcnt", usage, argc);
	reading_next_option(&reading, argc, argv, DEVICE_LETTERS, options);
	if (optind < argc)
		errx(EXIT_USAGE, "the command comes first, as in 'hwcnt %s [OPTION]...'",
		     text_printable(argv[optind]).chars);
	snapshot = reading_take_first(&reading);
	if (reading.json)
		print_snapshot(snapshot, stdout, 0);
	else
		print_summary(snapshot);
	hwcnt_snapshot_free(snapshot);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
