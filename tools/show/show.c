// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt show: the counters as they are now. */
#include <inttypes.h>
#include <stdlib.h>

#include "commands.h"
#include "common/output.h"
#include "reading/listing.h"
#include "reading/workloads.h"
#include "setup.h"
#include "store/modules.h"
#include "store/keep.h"

static const char usage[] =
	"Usage: hwcnt show [OPTION]... [DEVICE]...\n"
	"\n"
	"Prints counters under their common names, and the others under the device's own.\n"
	"\n" DEVICE_USAGE COUNTER_USAGE
	"      --setup          in their place the set-up: GIDs, routes, MTU, PFC, cards and optics\n"
	"      --qps            also QPs, their processes and their counter sets\n" BY_USAGE
		ORIGIN_USAGE
	"  -j, --json           print a snapshot, which 'hwcnt diff' can read\n"
	"      --keep           keep a snapshot for 'hwcnt check --since 2h', and print nothing\n"
	"      --keep-size SIZE the most that the kept ones may take; the default is 64M\n" STORE_USAGE;

enum {
	OPTION_QPS = OPTION_OF_COMMAND,
	OPTION_SETUP,
	OPTION_KEEP,
	OPTION_KEEP_SIZE,
};

static void add_qp(struct table *table, const struct scope *scope, const struct hwcnt_qp *qp)
{
	table_add(table, "%s", scope_name(scope).chars);
	table_add_number(table, qp->number);
	table_add(table, "%s", qp->type);
	table_add(table, "%s", qp->state);
	table_add(table, "%s", qp_pid(qp).chars);
	table_add(table, "%s", qp->owner ? qp->owner : "-");
	table_add(table, "%s",
		  qp->counter_set ? text_format("%" PRIu32, qp->counter_set_id).chars : "-");
}

static bool is_first_of_its_set(const struct hwcnt_port *port, size_t index)
{
	const struct hwcnt_values *set = hwcnt_port_get_qp(port, index)->counter_set;

	for (size_t i = 0; set && i < index; i++)
		if (hwcnt_port_get_qp(port, i)->counter_set == set)
			return false;
	return set;
}

static void add_set(struct table *table, const struct reading *reading, const struct scope *scope,
		    const struct hwcnt_qp *qp)
{
	for_each_value(value, qp->counter_set) {
		if (value->unavailable || !listing_wants(reading, value))
			continue;
		table_add(table, "%s", scope_name(scope).chars);
		table_add_number(table, qp->counter_set_id);
		table_add(table, "%s", value->name);
		table_add_number(table, value->value);
	}
}

static void print_after_a_gap(struct table *table)
{
	if (table->cells)
		putchar('\n');
	table_print(table);
}

static void list_qps(const struct reading *reading, const struct hwcnt_snapshot *snapshot)
{
	struct table qps = table_create(
		(const char *[]){ "PORT", ">QP", "TYPE", "STATE", ">PID", "OWNER", ">SET", NULL });
	struct table sets =
		table_create((const char *[]){ "PORT", ">SET", "COUNTER", ">VALUE", NULL });
	const struct hwcnt_qp *qp;

	for_each_scope(scope, snapshot) {
		for (size_t i = 0; scope.port && (qp = hwcnt_port_get_qp(scope.port, i)); i++) {
			add_qp(&qps, &scope, qp);
			if (is_first_of_its_set(scope.port, i))
				add_set(&sets, reading, &scope, qp);
		}
	}
	print_after_a_gap(&qps);
	print_after_a_gap(&sets);
}

int show_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		COUNTER_OPTIONS,
		ORIGIN_OPTIONS,
		BY_OPTIONS,
		JSON_OPTION,
		{ "qps", no_argument, NULL, OPTION_QPS },
		{ "setup", no_argument, NULL, OPTION_SETUP },
		{ "keep", no_argument, NULL, OPTION_KEEP },
		{ "keep-size", required_argument, NULL, OPTION_KEEP_SIZE },
		STORE_OPTION,
		{},
	};
	struct hwcnt_snapshot *snapshot;
	struct reading reading;
	bool with_qps = false, with_setup = false;
	uint64_t keep_size = 0;
	int option;

	reading_init(&reading, "hwcnt show", usage, argc);
	while ((option = reading_next_option(&reading, argc, argv, DEVICE_LETTERS COUNTER_LETTERS,
					     options)) != -1) {
		if (option == OPTION_SETUP)
			with_setup = true;
		else if (option == OPTION_KEEP_SIZE)
			keep_size = parse_store_size(optarg);
		else if (option == OPTION_KEEP)
			keep_size = keep_size ?: DEFAULT_STORE_SIZE;
		else
			with_qps = true;
	}
	reading_select_devices(&reading, argc, argv);
	if (keep_size) {
		keep_snapshot(&reading, keep_size);
		reading_finish(&reading);
		return EXIT_SUCCESS;
	}
	if (reading.json || with_setup)
		reading_add_origin(&reading, HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP);
	if (with_qps)
		reading_add_origin(&reading, HWCNT_FROM_QPS);
	workloads_start(&reading, 0, 0);

	snapshot = reading_take_first(&reading);
	if (reading.json || with_setup)
		modules_add(&reading, snapshot,
			    with_setup ? MODULES_THOROUGH_MS : MODULES_QUICK_MS);
	if (reading.json) {
		print_snapshot(snapshot, stdout, 0);
	} else if (with_setup) {
		list_setup(snapshot);
		list_qps(&reading, snapshot);
	} else if (reading.by) {
		list_workloads(&reading, snapshot, false, stdout);
		list_qps(&reading, snapshot);
	} else {
		list_values(&reading, snapshot);
		list_qps(&reading, snapshot);
	}
	hwcnt_snapshot_free(snapshot);
	reading_finish(&reading);
	return EXIT_SUCCESS;
}
