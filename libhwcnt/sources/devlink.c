// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <limits.h>
#include <linux/devlink.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "devlink.h"
#include "netlink.h"
#include "pci.h"
#include "recording.h"

/* The kernel's headers do not export its enum devlink_health_reporter_state. */
#define STATE_HEALTHY 0

static struct hwcnt_device *find_device(const struct scan *scan, const char *bus, const char *name)
{
	char link[PATH_MAX], path[PATH_MAX];

	/* mlx5 keeps the reporters of its Ethernet queues on a child of the PCI function. */
	if (!strcmp(bus, "auxiliary") && strstr(name, ".eth.")) {
		snprintf(link, sizeof(link), "/sys/bus/auxiliary/devices/%s", name);
		if (!realpath(link, path) || !pci_go_to_parent(path))
			return NULL;
		name = basename(path);
	} else if (strcmp(bus, "pci") != 0) {
		return NULL;
	}
	FOR_EACH(device, scan->snapshot->devices, scan->snapshot->device_count)
		if (device->hardware.pci_address && !strcmp(device->hardware.pci_address, name))
			return device;
	return NULL;
}

static void add_reporter(const struct record *record, const struct nlattr *reporter,
			 const struct nlattr *port)
{
	const struct nlattr *name = nested(reporter, DEVLINK_ATTR_HEALTH_REPORTER_NAME);
	const struct nlattr *state = nested(reporter, DEVLINK_ATTR_HEALTH_REPORTER_STATE);
	const struct nlattr *errors = nested(reporter, DEVLINK_ATTR_HEALTH_REPORTER_ERR_COUNT);
	const struct nlattr *recoveries =
		nested(reporter, DEVLINK_ATTR_HEALTH_REPORTER_RECOVER_COUNT);
	bool is_healthy;

	if (!name || !state || !errors || !recoveries)
		return;
	is_healthy = nla_get_u8(state) == STATE_HEALTHY;
	/* In switchdev mode there is a port for each of perhaps a thousand functions. */
	if (port && is_healthy && !nla_get_u64(errors))
		return;
	record_text(record, ATTRIBUTE_reporters_name, nla_get_string(name));
	if (port)
		record_count(record, ATTRIBUTE_reporters_port, nla_get_u32(port));
	record_flag(record, ATTRIBUTE_reporters_healthy, is_healthy);
	record_count(record, ATTRIBUTE_reporters_errors, nla_get_u64(errors));
	record_count(record, ATTRIBUTE_reporters_recoveries, nla_get_u64(recoveries));
}

static int on_reporter(struct nl_msg *reply, void *argument)
{
	struct nlmsghdr *header = nlmsg_hdr(reply);
	const struct nlattr *bus = nlmsg_find_attr(header, GENL_HDRLEN, DEVLINK_ATTR_BUS_NAME);
	const struct nlattr *name = nlmsg_find_attr(header, GENL_HDRLEN, DEVLINK_ATTR_DEV_NAME);
	const struct nlattr *reporter =
		nlmsg_find_attr(header, GENL_HDRLEN, DEVLINK_ATTR_HEALTH_REPORTER);
	struct scan *scan = argument;
	struct hwcnt_device *device;
	struct record record;

	if (!bus || !name || !reporter)
		return NL_OK;
	device = find_device(scan, nla_get_string(bus), nla_get_string(name));
	if (!device)
		return NL_OK;
	record = record_new_row(scan, &device->setup, GROUP_reporters);
	add_reporter(&record, reporter,
		     nlmsg_find_attr(header, GENL_HDRLEN, DEVLINK_ATTR_PORT_INDEX));
	return NL_OK;
}

/* Returns 0 or an error of libnl. */
static int dump(struct scan *scan, struct nl_sock *socket)
{
	int family, result = genl_connect(socket);

	if (result < 0)
		return result;
	family = genl_ctrl_resolve(socket, DEVLINK_GENL_NAME);
	/* A kernel without devlink has no reporters. */
	if (family < 0)
		return family == -NLE_OBJ_NOTFOUND ? 0 : family;
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, on_reporter, scan);
	result = genl_send_simple(socket, family, DEVLINK_CMD_HEALTH_REPORTER_GET,
				  DEVLINK_GENL_VERSION, NLM_F_DUMP);
	return result < 0 ? result : nl_recvmsgs_default(socket);
}

static bool has_pci_device(const struct hwcnt_snapshot *snapshot)
{
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		if (device->hardware.pci_address)
			return true;
	return false;
}

void devlink_read_health(struct scan *scan)
{
	struct nl_sock *socket;
	int result;

	if (!scan->snapshot->is_of_this_host || !has_pci_device(scan->snapshot) ||
	    scan_is_late(scan))
		return;
	socket = scan_check_memory(scan, nl_socket_alloc());
	if (!socket)
		return;
	result = dump(scan, socket);
	if (result < 0)
		record_skipped(scan, "devlink health", nl_geterror(result));
	nl_socket_free(socket);
}
