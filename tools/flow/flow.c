// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt flow: prepares the device, and hands over to the verbs program in count.c. */
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "common/exit_status.h"
#include "launch/preload.h"
#include "launch/provider_file.h"
#include "options.h"
#include "reading/netdevs.h"
#include "reading/scope.h"

/* Empty if the interface has no hwcnt device. */
static struct text device_on(const char *netdev)
{
	struct hwcnt_snapshot *all = list_devices(NULL);
	struct text name = {};

	for_each_scope(scope, all)
		if (scope.port && is_hwcnt_device(scope.device) &&
		    hwcnt_port_has_netdev(scope.port, netdev))
			name = text_format("%s", hwcnt_device_get_name(scope.device));
	hwcnt_snapshot_free(all);
	return name;
}

/* @value is the end of one of the arguments, as in "--device=eth0". */
static void replace_value(char **argv, const char *value, const char *replacement)
{
	static struct text argument;

	while (strchr(*argv, '\0') != strchr(value, '\0'))
		argv++;
	argument = text_format("%.*s%s", (int)(value - *argv), *argv, replacement);
	*argv = argument.chars;
}

int flow_main(int argc, char **argv)
{
	struct flow_options options = flow_options_parse(argc, argv);
	char program[PATH_MAX];

	if (options.device && may_name_netdev(NULL, options.device)) {
		struct text device = device_on(options.device);

		if (*device.chars)
			replace_value(argv, options.device, device.chars);
	}
	find_provider_file("hwcnt-flow", program);
	if (options.capture)
		preload_capture(options.capture, false);
	else if (options.interface)
		preload_interface(options.interface);
	execv(program, argv);
	err(EXIT_CANNOT_RUN, "%s", program);
}
