// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt cc: congestion control, on hwcnt devices and mlx5 cards. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/exit_status.h"
#include "reading/cc_settings.h"
#include "reading/reading.h"
#include "report.h"
#include "sim.h"

static const char usage[] =
	"Usage: hwcnt cc show [DEVICE]...                the parameters\n"
	"       hwcnt cc set DEVICE [NAME=VALUE]...      set them, all or none\n"
	"       hwcnt cc reset DEVICE                    back to the defaults, and off\n"
	"       hwcnt cc stats [DEVICE]...               the statistics, and each paced QP\n"
	"       hwcnt cc params                          each parameter's unit, range and presets\n"
	"       hwcnt cc sim [OPTION]...                 try a setting in a simulation\n"
	"\n"
	"DCQCN on hwcnt devices and mlx5 cards. On a hwcnt device it starts with rp_enable (to\n"
	"pace) and np_enable (to send CNPs), each 'on', 'off' or a mask of priorities.\n"
	"\n" PRESET_USAGE "      --clear          with stats, start a new period\n" DEVICE_USAGE
	"      --sysfs DIR      use DIR in place of /sys\n" JSON_USAGE;

#define NO_PRESET SIZE_MAX

struct request {
	struct reading reading;
	const char *action;
	size_t preset;
	bool clear;
};

static bool is(const struct request *request, const char *action)
{
	return !strcmp(request->action, action);
}

static json_object *add_port(json_object *devices, const struct scope *scope)
{
	json_object *device, *port;

	if (!devices)
		return NULL;
	if (scope->port == hwcnt_device_get_port(scope->device, 0)) {
		device = json_add_object(devices, NULL);
		json_add_text(device, "name", hwcnt_device_get_name(scope->device));
		json_add_text(device, "driver", hwcnt_device_get_driver(scope->device));
		json_add_array(device, "ports");
	}
	device = json_object_array_get_idx(devices, json_object_array_length(devices) - 1);
	port = json_add_object(json_object_object_get(device, "ports"), NULL);
	json_add_number(port, "port", hwcnt_port_get_number(scope->port));
	return port;
}

static bool has_congestion_control(const struct hwcnt_device *device)
{
	const char *driver = hwcnt_device_get_driver(device);

	return !strcmp(driver, "hwcnt") || !strcmp(driver, "hwcnt_embedded") ||
	       !strcmp(driver, "mlx5");
}

static int report(const struct request *request, const struct hwcnt_snapshot *snapshot)
{
	json_object *document = request->reading.json ? json_document() : NULL;
	json_object *devices = document ? json_add_array(document, "devices") : NULL;
	int status = EXIT_SUCCESS, count = 0;

	for_each_scope(scope, snapshot) {
		char cause[HWCNT_CAUSE_SIZE];
		json_object *port;

		if (!scope.port ||
		    (!*request->reading.device_globs && !has_congestion_control(scope.device)))
			continue;
		if (count++ && !document)
			putchar('\n');
		port = add_port(devices, &scope);
		if (!(is(request, "stats") ?
			      report_statistics(&scope, request->clear, port, cause) :
			      report_parameters(&scope, port, cause)))
			continue;
		warnx("%s: %s", text_printable(scope_name(&scope).chars).chars,
		      text_printable(cause).chars);
		if (port)
			json_add_text(port, "error", cause);
		status = EXIT_FAILURE;
	}
	if (!count && hwcnt_snapshot_get_device(snapshot, 0))
		warnx("no device here offers congestion control");
	if (document)
		json_print(document, true);
	return status;
}

/* A preset passes over what the device lacks. Only a reset touches the switches. */
static size_t add_preset(const struct request *request, const struct hwcnt_port *port,
			 struct hwcnt_cc_setting *settings)
{
	const struct hwcnt_cc_parameter *parameter;
	char cause[HWCNT_CAUSE_SIZE];
	size_t count = 0;
	uint64_t value;

	for (size_t i = 0; request->preset != NO_PRESET && (parameter = hwcnt_cc_parameter_get(i));
	     i++)
		if ((!parameter->is_switch || is(request, "reset")) &&
		    hwcnt_port_get_cc(port, parameter->name, &value, cause) != -ENOENT)
			settings[count++] =
				(struct hwcnt_cc_setting){ parameter->name,
							   parameter->presets[request->preset] };
	return count;
}

static void set(const struct request *request, const struct hwcnt_snapshot *snapshot,
		char **arguments)
{
	struct text name;
	const struct hwcnt_port *port = only_port(snapshot, &name);
	struct hwcnt_cc_setting *settings;
	char cause[HWCNT_CAUSE_SIZE];
	size_t count = count_parameters();

	for (char **argument = arguments; *argument; argument++)
		count++;
	settings = must(calloc(count + 1, sizeof(*settings)));
	count = add_preset(request, port, settings);
	for (; *arguments; arguments++)
		if (strchr(*arguments, '='))
			settings[count++] = parse_setting(*arguments);
	if (hwcnt_port_set_cc(port, settings, count, cause))
		errx(EXIT_FAILURE, "%s: %s", name.chars, text_printable(cause).chars);
	free(settings);
}

static void read_arguments(struct request *request, char **arguments)
{
	bool has_settings = request->preset != NO_PRESET;

	for (; *arguments; arguments++) {
		if (strchr(*arguments, '=') || hwcnt_cc_parameter_find(*arguments)) {
			parse_setting(*arguments);
			has_settings = true;
		} else {
			reading_select_device(&request->reading, *arguments);
		}
	}
	if (has_settings != is(request, "set"))
		errx(EXIT_USAGE, has_settings ? "only 'set' takes NAME=VALUE and --preset" :
						"give NAME=VALUE or --preset");
	if (request->clear && !is(request, "stats"))
		errx(EXIT_USAGE, "only 'stats' takes --clear");
	if (is(request, "reset"))
		request->preset = 0;
}

static int act(struct request *request, char **arguments)
{
	struct hwcnt_snapshot *snapshot;
	int status = EXIT_SUCCESS;

	if (!is(request, "show") && !is(request, "stats") && !is(request, "set") &&
	    !is(request, "reset"))
		errx(EXIT_USAGE, "'%s' is no action; see 'hwcnt cc --help'",
		     text_printable(request->action).chars);
	read_arguments(request, arguments);
	snapshot = reading_take_first(&request->reading);
	if (is(request, "set") || is(request, "reset"))
		set(request, snapshot, arguments);
	else
		status = report(request, snapshot);
	hwcnt_snapshot_free(snapshot);
	return status;
}

int cc_main(int argc, char **argv)
{
	static const struct option options[] = {
		DEVICE_OPTIONS,
		JSON_OPTION,
		{ "sysfs", required_argument, NULL, OPTION_SYSFS },
		{ "preset", required_argument, NULL, 'p' },
		{ "clear", no_argument, NULL, OPTION_OF_COMMAND },
		{},
	};
	struct request request = { .preset = NO_PRESET };
	int option, status = EXIT_SUCCESS;

	if (argc > 1 && !strcmp(argv[1], "sim")) {
		argv[1] = argv[0];
		return sim_main(argc - 1, argv + 1);
	}
	reading_init(&request.reading, "hwcnt cc", usage, argc);
	while ((option = reading_next_option(&request.reading, argc, argv,
					     DEVICE_LETTERS "p:", options)) != -1) {
		if (option == 'p')
			request.preset = parse_preset(optarg);
		else
			request.clear = true;
	}
	request.action = optind < argc ? argv[optind++] : "show";
	if (is(&request, "params"))
		report_parameter_table(request.reading.json);
	else
		status = act(&request, argv + optind);
	reading_finish(&request.reading);
	return status;
}
