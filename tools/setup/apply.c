// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt apply: makes the host as its configuration says. */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <utlist.h>

#include "commands.h"
#include "common/exit_status.h"
#include "config/config.h"
#include "host.h"
#include "port_settings.h"
#include "rdma_cm.h"
#include "reading/netdevs.h"
#include "reading/reading.h"
#include "reading/scope.h"

static const char usage[] =
	"Usage: hwcnt apply [OPTION]... [FILE]\n"
	"\n"
	"Creates the devices that FILE names, and sets their optional counters and congestion\n"
	"parameters. The default is " CONFIG_PATH "; see hwcnt.conf(5). It can be repeated.\n"
	"\n"
	"      --check          only validate FILE, and print it as it is understood\n"
	"      --config FILE    the same as naming FILE\n"
	"      --only NAME      only for this interface or RDMA device, or its path in sysfs\n"
	"      --sysfs DIR      use DIR in place of /sys, and create no device\n";

enum {
	OPTION_CHECK = OPTION_OF_COMMAND,
	OPTION_CONFIG,
	OPTION_ONLY,
};

struct request {
	const char *path;
	const char *only;
	const char *sysfs;
	struct section *sections;
};

static bool find_interface(const struct request *request, const struct section *section,
			   struct text *name)
{
	return !request->sysfs && resolve_interface(section->name.chars, name) &&
	       (!request->only || !strcmp(request->only, name->chars));
}

static bool is_on_interface(const struct scope *scope, const char *interface)
{
	const char *netdev = scope->port ? hwcnt_port_get_netdev(scope->port) : NULL;

	return netdev && is_hwcnt_device(scope->device) && !strcmp(netdev, interface);
}

static bool is_selected(const struct request *request, const struct section *section,
			const struct scope *scope)
{
	const char *device = hwcnt_device_get_name(scope->device);
	struct text interface;

	if (section->is_interface)
		return find_interface(request, section, &interface) &&
		       is_on_interface(scope, interface.chars);
	return scope->port && (!request->only || !strcmp(request->only, device)) &&
	       !fnmatch(section->name.chars,
			strchr(section->name.chars, '/') ? scope_name(scope).chars : device,
			FNM_CASEFOLD);
}

/* Returns how many ports @visit has failed for. */
static int visit_ports(const struct request *request, const struct hwcnt_snapshot *snapshot,
		       bool (*visit)(const char *path, const struct section *section,
				     const struct scope *scope))
{
	const struct section *section;
	int failures = 0;

	DL_FOREACH(request->sections, section)
		for_each_scope(scope, snapshot)
			failures += is_selected(request, section, &scope) &&
				    !visit(request->path, section, &scope);
	return failures;
}

static const char *explain_link_error(int error)
{
	switch (error) {
	case EPERM:
		return "that needs CAP_NET_ADMIN";
	case ENFILE:
		return "another device has that name";
	case EEXIST:
		return "the interface has a device that cannot be seen from here";
	case EINVAL:
	case EPROTONOSUPPORT:
		return "the interface is not Ethernet, or the module is missing; see 'hwcnt doctor'";
	default:
		return strerror(error);
	}
}

static bool has_device(const struct request *request, const char *interface)
{
	struct hwcnt_snapshot *snapshot = list_devices(request->sysfs);
	bool found = false;

	for_each_scope(scope, snapshot)
		found |= is_on_interface(&scope, interface);
	hwcnt_snapshot_free(snapshot);
	return found;
}

static bool provide_device(const struct request *request, const struct section *section,
			   const struct hwcnt_snapshot *snapshot)
{
	struct text interface, name;
	int error;

	if (!section->is_interface || !find_interface(request, section, &interface))
		return true;
	for_each_scope(scope, snapshot)
		if (is_on_interface(&scope, interface.chars))
			return true;
	name = section->device_line ? section->device : text_format("hwcnt_%s", interface.chars);
	error = hwcnt_link_add(name.chars, interface.chars);
	if (!error)
		printf("%s: created on %s\n", text_printable(name.chars).chars,
		       text_printable(interface.chars).chars);
	/* At boot, another run may be just ahead. And an interface can go at any time. */
	for (int tries = 0; error == -EEXIST && tries < 50; tries++, usleep(100000))
		if (has_device(request, interface.chars))
			return true;
	if (!error || error == -ENODEV)
		return true;
	warnx("%s:%d: cannot create %s: %s", request->path, section->line,
	      text_printable(name.chars).chars, explain_link_error(-error));
	return false;
}

/* That is no error, but it may be a slip. */
static void note_absent(const struct request *request, const struct section *section,
			const struct hwcnt_snapshot *snapshot)
{
	struct text interface;
	bool is_present = section->is_interface && find_interface(request, section, &interface);

	for_each_scope(scope, snapshot)
		is_present |= is_selected(request, section, &scope);
	if (!is_present && !section->is_export && !request->only && !request->sysfs)
		warnx("%s:%d: note: there is no %s %s now", request->path, section->line,
		      section->is_interface ? "interface" : "device",
		      text_printable(section->name.chars).chars);
}

static int apply(const struct request *request, bool only_checks)
{
	struct hwcnt_snapshot *snapshot = list_devices(request->sysfs);
	int failures = visit_ports(request, snapshot, port_settings_check);
	const struct section *section;

	if (failures) {
		warnx("nothing was applied");
	} else if (only_checks) {
		config_print(request->sections);
	} else {
		DL_FOREACH(request->sections, section)
			failures += !provide_device(request, section, snapshot);
		hwcnt_snapshot_free(snapshot);
		snapshot = list_devices(request->sysfs);
		failures += visit_ports(request, snapshot, port_settings_apply);
		failures += visit_ports(request, snapshot, rdma_cm_apply);
	}
	DL_FOREACH(request->sections, section)
		note_absent(request, section, snapshot);
	hwcnt_snapshot_free(snapshot);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

int apply_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "check", no_argument, NULL, OPTION_CHECK },
		{ "config", required_argument, NULL, OPTION_CONFIG },
		{ "only", required_argument, NULL, OPTION_ONLY },
		{ "sysfs", required_argument, NULL, OPTION_SYSFS },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct request request = { .path = CONFIG_PATH };
	int option, status, files = 0;
	bool only_checks = false;
	struct reading reading;
	FILE *file;

	reading_init(&reading, "hwcnt apply", usage, argc);
	while ((option = reading_next_option(&reading, argc, argv, "h", options)) != -1) {
		if (option == OPTION_CHECK) {
			only_checks = true;
		} else if (option == OPTION_ONLY) {
			request.only = basename(optarg);
		} else {
			request.path = optarg;
			files++;
		}
	}
	request.sysfs = reading.sysfs;
	reading_finish(&reading);
	if (files + argc - optind > 1)
		errx(EXIT_USAGE, "name one file");
	if (optind < argc)
		request.path = argv[optind];
	file = fopen(request.path, "re");
	if (!file)
		err(EXIT_FAILURE, "%s", request.path);
	if (!config_read(file, request.path, &request.sections))
		errx(EXIT_FAILURE, "nothing was applied");
	fclose(file);

	/* Even a look at the devices would load the kernel's RDMA modules. */
	status = request.sections ? apply(&request, only_checks) : EXIT_SUCCESS;
	config_free(request.sections);
	return status;
}
