// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hwcnt doctor: says why no hwcnt device shows up, and what to do. */
#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/capability.h>

#include <infiniband/verbs.h>

#include "check_module.h"
#include "check_neighbours.h"
#include "commands.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "config/config.h"
#include "hwcnt_verbs_release.h"
#include "reading/netdevs.h"
#include "reading/scope.h"

static const char usage[] =
	"Usage: hwcnt doctor [--json] [--sysfs DIR]\n"
	"\n"
	"Checks all that a verbs program needs in order to use a hwcnt device, as this user and from\n"
	"here. Says what to do about each problem, and exits with 1 if there is one. Also\n"
	"warns where other RDMA programs could take a hwcnt device for a card.\n"
	"\n"
	"      --sysfs DIR      read DIR in place of /sys\n"
	"  -j, --json           print JSON\n";

static void check_devices(struct doctor *doctor)
{
	const char *foreign = NULL;
	struct stat own, first;
	int count = 0;

	for_each_scope(scope, doctor->snapshot) {
		const char *netdev = scope.port ? hwcnt_port_get_netdev(scope.port) : NULL;

		if (!scope.port || !is_hwcnt_device(scope.device))
			continue;
		if (!count++)
			doctor->device = hwcnt_device_get_name(scope.device);
		if (!doctor->sysfs && (!netdev || !if_nametoindex(netdev)))
			foreign = hwcnt_device_get_name(scope.device);
	}
	if (count)
		report(doctor, "device",
		       text_format("%s%s", doctor->device, count > 1 ? ", and more" : ""), NULL);
	else
		report(doctor, "device", text_format("there is none"),
		       "Have [interface NAME] in " CONFIG_PATH
		       ". As root, 'hwcnt apply' then makes it, or says why not.");

	if (foreign)
		report(doctor, "namespace",
		       text_format("the interface of %s is in another network namespace", foreign),
		       "Rules can be made only from inside that one: use 'ip netns exec'.");
	else if (!count && !stat("/proc/self/ns/net", &own) && !stat("/proc/1/ns/net", &first) &&
		 own.st_ino != first.st_ino)
		report(doctor, "namespace", text_format("this is not the host's network namespace"),
		       "If 'rdma system' says exclusive, move a device here with 'rdma dev set NAME netns'.");
	else
		report(doctor, "namespace", text_format("nothing is in another"), NULL);
}

static bool can_open(void *library, struct ibv_device **list, const char *name, bool *is_listed)
{
	__typeof__(ibv_open_device) *open_device = dlsym(library, "ibv_open_device");
	__typeof__(ibv_close_device) *close_device = dlsym(library, "ibv_close_device");
	struct ibv_context *context = NULL;

	for (struct ibv_device **device = list; device && *device; device++) {
		if (strcmp((*device)->name, name) != 0)
			continue;
		*is_listed = true;
		context = open_device(*device);
	}
	if (context)
		close_device(context);
	return context;
}

static void check_provider(struct doctor *doctor, void *library, struct ibv_device **list)
{
	const char *drivers = getenv("RDMAV_DRIVERS");
	bool is_named = has_line_with("/etc/libibverbs.d/*", "hwcnt") ||
			(drivers && strstr(drivers, "hwcnt"));
	bool can_try = doctor->device && !doctor->sysfs, is_listed = false;

	if (can_try && can_open(library, list, doctor->device, &is_listed))
		report(doctor, "provider", text_format("libibverbs opens %s", doctor->device),
		       NULL);
	else if (!is_named)
		report(doctor, "provider", text_format("no file in /etc/libibverbs.d names it"),
		       "Install hwcnt-provider, or copy its hwcnt.driver there. If it was removed on purpose, set RDMAV_DRIVERS=hwcnt.");
	else if (can_try)
		report(doctor, "provider",
		       text_format("libibverbs %s %s", is_listed ? "cannot open" : "does not list",
				   doctor->device),
		       "Check that this user can open /dev/infiniband/uverbs*, and that hwcnt.driver names an installed provider.");
	else
		report(doctor, "provider", text_format("libibverbs is told of it"), NULL);
}

static void check_listing(struct doctor *doctor, void *library)
{
	__typeof__(ibv_get_device_list) *get_list = dlsym(library, "ibv_get_device_list");
	__typeof__(ibv_free_device_list) *free_list = dlsym(library, "ibv_free_device_list");
	struct ibv_device **list = doctor->device && !doctor->sysfs ? get_list(NULL) : NULL;

	check_provider(doctor, library, list);
	check_neighbours(doctor, list);
	if (list)
		free_list(list);
}

/* The command works without libibverbs, so it is not linked to it. */
static void check_verbs(struct doctor *doctor)
{
	void *library = dlopen("libibverbs.so.1", RTLD_NOW);
	struct hwcnt_verbs_release versions;
	bool is_known;

	if (!library) {
		report(doctor, "abi", text_format("%s", dlerror()), "Install libibverbs.");
		return;
	}
	versions = hwcnt_verbs_read_release(library);
	is_known = hwcnt_verbs_release_is_known(versions);
	report(doctor, "abi",
	       text_format("libibverbs 1.%u with private interface %u is %s", versions.public_minor,
			   versions.private_number, is_known ? "known" : "unknown"),
	       is_known ? NULL : "Use rdma-core " HWCNT_VERBS_RELEASES ", or a later hwcnt.");
	if (is_known)
		check_listing(doctor, library);
}

static void check_privilege(struct doctor *doctor)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	if (!(sets->effective & 1 << CAP_NET_RAW))
		report(doctor, "privilege", text_format("no CAP_NET_RAW, which flows and QPs need"),
		       "Run the program as root, or give it 'setcap cap_net_raw+ep'. Reading needs none.");
	else if (!strstr(head_of("/proc/self/uid_map").chars, " 4294967295"))
		report(doctor, "privilege",
		       text_format("CAP_NET_RAW holds only in this user namespace"),
		       "Run the program outside it, or under 'hwcnt run --netdev'.");
	else
		report(doctor, "privilege", text_format("CAP_NET_RAW"), NULL);
}

int doctor_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "sysfs", required_argument, NULL, 's' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	json_object *document = NULL;
	struct doctor doctor = {};
	bool json = false;
	int option;

	while ((option = getopt_long(argc, argv, "jh", options, NULL)) != -1) {
		if (option == 'h')
			return fputs(usage, stdout) < 0;
		if (option == '?')
			errx(EXIT_USAGE, "see 'hwcnt doctor --help'");
		if (option == 's')
			doctor.sysfs = optarg;
		json |= option == 'j';
	}
	if (optind < argc)
		errx(EXIT_USAGE, "see 'hwcnt doctor --help'");
	doctor.snapshot = list_devices(doctor.sysfs);
	if (json) {
		document = json_document();
		doctor.checks = json_add_array(document, "checks");
	}

	check_module(&doctor);
	check_devices(&doctor);
	check_verbs(&doctor);
	check_privilege(&doctor);
	if (json)
		json_print(document, true);
	hwcnt_snapshot_free(doctor.snapshot);
	return doctor.problems != 0;
}
