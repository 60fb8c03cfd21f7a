// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Goes through all that a verbs program needs in order to use a hwcnt device. */
#include <net/if.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/capability.h>

#include "base/file.h"
#include "findings/findings.h"
#include "module.h"
#include "order.h"

/* The first release had the members up to this one. */
#define SMALLEST_SETUP (offsetof(struct hwcnt_setup, argument) + sizeof(void *))

static bool is_in_another_namespace(void)
{
	struct stat own, first;

	return !stat("/proc/self/ns/net", &own) && !stat("/proc/1/ns/net", &first) &&
	       own.st_ino != first.st_ino;
}

/* A hwcnt device whose interface this process cannot see, or NULL. */
static const struct hwcnt_device *find_foreign(const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		FOR_EACH(port, device->ports, device->port_count)
			if (device_is_hwcnt(device) &&
			    (!port->netdev || !if_nametoindex(port->netdev)))
				return device;
	return NULL;
}

static void check_namespace(const struct inspection *inspection)
{
	const struct hwcnt_device *foreign = find_foreign(inspection->snapshot);

	if (foreign)
		record(inspection, "namespace", PROBLEM,
		       "Rules can be made only from inside that one: use 'ip netns exec'.",
		       "the interface of %s is in another network namespace", foreign->name);
	else if (!inspection->device && is_in_another_namespace())
		record(inspection, "namespace", PROBLEM,
		       "If 'rdma system' says exclusive, move a device here with 'rdma dev set NAME netns'.",
		       "this is not the host's network namespace");
	else
		record(inspection, "namespace", PASSED, NULL, "nothing is in another");
}

static void check_device(const struct inspection *inspection, bool can_be_made)
{
	const struct hwcnt_snapshot *snapshot = inspection->snapshot;
	size_t count = 0;

	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		count += device_is_hwcnt(device);
	if (inspection->device)
		record(inspection, "device", PASSED, NULL, "%s%s", inspection->device->name,
		       count > 1 ? ", and more" : "");
	else
		record(inspection, "device", can_be_made ? PROBLEM : CONSEQUENCE,
		       "Have [interface NAME] in /etc/hwcnt/hwcnt.conf. As root, 'hwcnt apply' then makes it, or says why not.",
		       "there is none");
}

static const struct hwcnt_verbs_device *find_listed(const struct inspection *inspection)
{
	FOR_EACH(listed, inspection->setup->verbs_devices, inspection->setup->verbs_device_count)
		if (inspection->device && !strcmp(listed->name, inspection->device->name))
			return listed;
	return NULL;
}

static void check_provider(const struct inspection *inspection)
{
	const struct hwcnt_verbs_device *listed = find_listed(inspection);
	const char *drivers_named = getenv("RDMAV_DRIVERS");
	bool is_named = has_line_with("/etc/libibverbs.d/*", "hwcnt") ||
			(drivers_named && strstr(drivers_named, "hwcnt"));

	if (listed && listed->opens)
		record(inspection, "provider", PASSED, NULL, "libibverbs opens %s", listed->name);
	else if (!is_named)
		record(inspection, "provider", PROBLEM,
		       "Install hwcnt-provider, or copy its hwcnt.driver there. If it was removed on purpose, set RDMAV_DRIVERS=hwcnt.",
		       "no file in /etc/libibverbs.d names it");
	else if (inspection->device && inspection->snapshot->is_of_this_host)
		record(inspection, "provider", PROBLEM,
		       "After an upgrade, reload the module. Otherwise check that this user can open /dev/infiniband/uverbs*, and that hwcnt.driver names an installed provider.",
		       "libibverbs %s %s", listed ? "cannot open" : "does not list",
		       inspection->device->name);
	else
		record(inspection, "provider", PASSED, NULL, "libibverbs is told of it");
}

static void check_verbs(const struct inspection *inspection)
{
	const struct hwcnt_setup *setup = inspection->setup;
	char advice[TEXT_FILE_SIZE];

	if (setup->verbs_error) {
		record(inspection, "abi", PROBLEM, "Install libibverbs.", "%s", setup->verbs_error);
	} else if (setup->wanted_releases) {
		snprintf(advice, sizeof(advice), "Use rdma-core %s, or a later hwcnt.",
			 setup->wanted_releases);
		record(inspection, "abi", PROBLEM, advice, "libibverbs %s is unknown",
		       setup->verbs_release);
	} else {
		record(inspection, "abi", PASSED, NULL, "libibverbs %s is known",
		       setup->verbs_release);
		check_provider(inspection);
		check_neighbours(inspection);
	}
}

static void check_privilege(const struct inspection *inspection)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	if (!(sets->effective & BIT(CAP_NET_RAW)))
		record(inspection, "privilege", PROBLEM,
		       "Run the program as root, or give it 'setcap cap_net_raw+ep'. Reading needs none.",
		       "no CAP_NET_RAW, which flows and QPs need");
	else if (!has_line_with("/proc/self/uid_map", " 4294967295"))
		record(inspection, "privilege", PROBLEM,
		       "Run the program outside it, or under 'hwcnt run --netdev'.",
		       "CAP_NET_RAW holds only in this user namespace");
	else
		record(inspection, "privilege", PASSED, NULL, "CAP_NET_RAW");
}

static const struct hwcnt_device *find_embedded(const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		if (device->driver == DRIVER_hwcnt_embedded)
			return device;
	return NULL;
}

static void inspect(const struct inspection *inspection)
{
	const struct hwcnt_snapshot *snapshot = inspection->snapshot;
	const struct hwcnt_setup *setup = inspection->setup;
	bool has_only_cards = snapshot->device_count && !inspection->device;
	const struct hwcnt_device *embedded = find_embedded(snapshot);
	bool is_loadable;

	if (setup->is_config_wrong)
		record(inspection, "config", PROBLEM, "'hwcnt apply --check' names the mistakes.",
		       "the configuration cannot be used, so 'hwcnt apply' does nothing");
	if (embedded && !inspection->device) {
		record(inspection, "device", PASSED, NULL,
		       "%s is the embedded device, which needs no module; to check the host, call this outside 'hwcnt run'",
		       embedded->name);
		return;
	}
	if (has_only_cards && !setup->is_device_configured) {
		if (!setup->is_config_wrong)
			record(inspection, "device", PASSED, NULL,
			       "no hwcnt device is configured, and reading a card needs none; 'hwcnt check' says whether the cards are healthy");
		return;
	}
	is_loadable = check_module(inspection);
	check_device(inspection, is_loadable && !setup->is_config_wrong);
	/* This process says nothing of another host's tree. */
	if (snapshot->is_of_this_host)
		check_namespace(inspection);
	check_verbs(inspection);
	if (snapshot->is_of_this_host)
		check_privilege(inspection);
}

int hwcnt_check_setup(const struct hwcnt_snapshot *now, const struct hwcnt_setup *setup,
		      size_t size, struct hwcnt_findings **findings)
{
	struct inspection inspection = { .snapshot = now, .setup = setup };
	int error;

	if (size < SMALLEST_SETUP || !now->sysfs || now->is_difference ||
	    (!setup->verbs_error && !setup->verbs_release))
		return -EINVAL;
	inspection.findings = hwcnt_findings_new(NULL, 0);
	if (!inspection.findings)
		return -ENOMEM;
	FOR_EACH(device, now->devices, now->device_count)
		if (!inspection.device && device_is_hwcnt(device))
			inspection.device = device;

	inspect(&inspection);
	error = hwcnt_findings_finish(inspection.findings, &(struct hwcnt_coverage){ .judged = 1 });
	if (error)
		hwcnt_findings_free(inspection.findings);
	else
		*findings = inspection.findings;
	return error;
}
