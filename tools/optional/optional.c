// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt optional: lists and switches the counters that cost something while they are on. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "reading/reading.h"
#include "reading/workloads.h"

static const char usage[] =
	"Usage: hwcnt optional [OPTION]... [DEVICE[/PORT]]... [NAME=on|NAME=off]...\n"
	"\n"
	"Lists optional counters. First switches those that are named, on one port, and leaves the\n"
	"others as they are. Switching needs CAP_NET_ADMIN.\n"
	"\n"
	"      --sets process|off  give each process's new QPs a counter set, for '--by'\n" DEVICE_USAGE
		JSON_USAGE;

struct listing {
	const struct scope *scope;
	struct table table;
	json_object *rows; /* NULL for the table */
};

static void add_row(const char *name, bool is_on, void *argument)
{
	struct listing *listing = argument;
	json_object *row;

	if (!listing->rows) {
		table_add(&listing->table, "%s", scope_name(listing->scope).chars);
		table_add(&listing->table, "%s", name);
		table_add(&listing->table, "%s", is_on ? "on" : "off");
		return;
	}
	row = json_add_object(listing->rows, NULL);
	json_add_text(row, "device", hwcnt_device_get_name(listing->scope->device));
	json_add_number(row, "port", hwcnt_port_get_number(listing->scope->port));
	json_add_text(row, "name", name);
	json_add(row, "on", json_object_new_boolean(is_on));
}

static int list(const struct hwcnt_snapshot *snapshot, bool json)
{
	json_object *document = json ? json_document() : NULL;
	struct listing listing = {
		.table = table_create((const char *[]){ "PORT", "COUNTER", "STATE", NULL }),
		.rows = json ? json_add_array(document, "optional") : NULL,
	};
	int status = EXIT_SUCCESS;

	for_each_scope(scope, snapshot) {
		int error;

		listing.scope = &scope;
		error = scope.port ? hwcnt_port_list_optional(scope.port, add_row, &listing) : 0;
		if (!error)
			continue;
		warnx("%s: %s", text_printable(scope_name(&scope).chars).chars,
		      optional_counter_error(error));
		status = EXIT_FAILURE;
	}
	if (json)
		json_print(document, true);
	else if (!listing.table.cells && hwcnt_snapshot_get_device(snapshot, 0))
		warnx("these ports have no optional counter");
	table_print(&listing.table);
	return status;
}

static bool is_switched_on(const char *setting)
{
	const char *state = strchr(setting, '=') + 1;

	if (strcmp(state, "on") != 0 && strcmp(state, "off") != 0)
		errx(EXIT_USAGE, "'%s' is neither NAME=on nor NAME=off",
		     text_printable(setting).chars);
	return !strcmp(state, "on");
}

static void apply(const struct hwcnt_snapshot *snapshot, const char *setting)
{
	struct text name = text_format("%.*s", (int)strcspn(setting, "="), setting), port;
	int error = hwcnt_port_switch_optional(only_port(snapshot, &port), name.chars,
					       is_switched_on(setting));

	name = text_printable(name.chars);
	if (error == -ENOENT)
		errx(EXIT_FAILURE, "%s has no optional counter '%s'", port.chars, name.chars);
	if (error)
		errx(EXIT_FAILURE, "cannot switch %s on %s: %s", name.chars, port.chars,
		     optional_counter_error(error));
}

static void switch_sets(const struct hwcnt_snapshot *snapshot, const char *mode)
{
	if (strcmp(mode, "process") != 0 && strcmp(mode, "off") != 0)
		errx(EXIT_USAGE, "--sets: '%s' is neither process nor off",
		     text_printable(mode).chars);
	for_each_scope(scope, snapshot) {
		int error =
			scope.port ? hwcnt_port_switch_process_sets(scope.port, *mode == 'p') : 0;

		if (error)
			errx(EXIT_FAILURE, "%s: %s", text_printable(scope_name(&scope).chars).chars,
			     sets_failure(error).chars);
	}
}

int optional_main(int argc, char **argv)
{
	static const struct option options[] = { DEVICE_OPTIONS,
						 JSON_OPTION,
						 { "sets", required_argument, NULL,
						   OPTION_OF_COMMAND },
						 {} };
	struct hwcnt_snapshot *snapshot;
	struct reading reading;
	const char *sets = NULL;
	int status;

	reading_init(&reading, "hwcnt optional", usage, argc);
	while (reading_next_option(&reading, argc, argv, DEVICE_LETTERS, options) != -1)
		sets = optarg;
	for (int i = optind; i < argc; i++) {
		if (strchr(argv[i], '='))
			is_switched_on(argv[i]);
		else
			reading_select_device(&reading, argv[i]);
	}
	snapshot = reading_take_first(&reading);
	for (int i = optind; i < argc; i++)
		if (strchr(argv[i], '='))
			apply(snapshot, argv[i]);
	if (sets)
		switch_sets(snapshot, sets);
	status = list(snapshot, reading.json);
	hwcnt_snapshot_free(snapshot);
	reading_finish(&reading);
	return status;
}
