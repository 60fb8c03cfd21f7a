// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "card.h"
#include "device.h"
#include "gids.h"
#include "hardware.h"
#include "interfaces.h"
#include "nldev.h"
#include "qos.h"
#include "qps.h"
#include "sysfs.h"

static const char hidden_reason[] =
	"sysfs hides counters outside the device's own network namespace; read the host's sysfs, "
	"or move the device here in exclusive mode";
static const char maybe_hidden_reason[] =
	"either the driver has no counters, or sysfs hides them since this is not the device's own "
	"network namespace";

static int open_at(int parent_fd, const char *path)
{
	return openat(parent_fd, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Returns NULL, or the reason why it did not work. */
static const char *read_over_netlink(const struct scan_scope *scope, const struct hwcnt_port *port)
{
	const struct name *name = scan_name(scope->scan, "netlink");
	const char *reason = scope_should_skip(scope, name);
	int error;

	if (reason)
		return reason;
	error = nldev_read_counters(scope, port);
	reason = error ? error_reason(error) : NULL;
	scope_note(scope, name, reason);
	return reason;
}

static void read_directories(const struct scan_scope *scope, int port_fd, bool has_hw_counters)
{
	struct scan *scan = scope->scan;
	bool has_pma = sysfs_read_pma(scope, port_fd);
	const char *reason = ABSENT_REASON;

	if (has_hw_counters) {
		if (!has_pma && faccessat(port_fd, HW_COUNTERS, F_OK, 0))
			reason = hidden_reason;
	} else {
		has_hw_counters = sysfs_read_counters(scope, port_fd, HW_COUNTERS);
		if (!has_pma && !has_hw_counters && !scan->device->values.count)
			reason = maybe_hidden_reason;
	}
	sysfs_read_counters(scope, port_fd, LEGACY_COUNTERS);
	if (!has_pma)
		scope_add_unavailable(scope, scan_name(scan, PMA_COUNTERS), reason);
	if (!has_hw_counters)
		scope_add_unavailable(scope, scan_name(scan, HW_COUNTERS), reason);
}

/* Returns -1 after noting the failure. */
static int open_port(const struct scan_scope *scope, int device_fd, const struct hwcnt_port *port)
{
	char path[32];
	int fd, error;

	snprintf(path, sizeof(path), "ports/%u", port->number);
	fd = open_at(device_fd, path);
	error = errno;
	if (fd < 0)
		scope_fail(scope, scan_name(scope->scan, "port"), error_reason(error));
	return fd;
}

static void read_port_files(const struct scan_scope *scope, int port_fd, struct hwcnt_port *port,
			    bool has_hw_counters)
{
	read_directories(scope, port_fd, has_hw_counters);
	sysfs_read_link(scope, port_fd, port);
	if (scope->scan->reader->origins & HWCNT_FROM_HARDWARE)
		hardware_read_port(scope->scan, port_fd, port);
}

static void read_port(struct scan *scan, int device_fd, struct hwcnt_port *port)
{
	const struct scan_scope scope = { scan, &port->values, PORT_SCOPE(port->number) };
	bool is_on_netlink = scan->device->index != NO_INDEX;
	const char *failure = NULL;
	int fd = -1;

	if (scan_is_late(scan)) {
		scope_add_unavailable(&scope, scan_name(scan, "port"), deadline_reason);
		return;
	}
	port->read_ns = clock_ns(CLOCK_MONOTONIC);
	if (is_on_netlink) {
		failure = read_over_netlink(&scope, port);
		nldev_read_link(scan, port);
	}
	if (device_fd >= 0)
		fd = open_port(&scope, device_fd, port);
	else if (failure)
		scope_add_unavailable(&scope, scan_name(scan, HW_COUNTERS), failure);
	if (fd >= 0)
		read_port_files(&scope, fd, port, is_on_netlink && !failure);
	if (port->netdev)
		interfaces_read(&scope, port);
	if (fd >= 0 && scan->reader->origins & HWCNT_FROM_SETUP)
		gids_read(scan, fd, port);
	if (scan->reader->origins & HWCNT_FROM_SETUP)
		qos_read(scan, port);
	if (fd >= 0)
		close(fd);
}

static void read_device(struct scan *scan, const struct listed_device *listed)
{
	struct hwcnt_device *device = scan->device;
	const struct scan_scope scope = { scan, &device->values, DEVICE_SCOPE };
	int fd = listed->inode ? open_at(scan->class_fd, listed->name) : -1;
	int error = errno;

	if (fd >= 0) {
		if (scan->history->driver == DRIVER_UNKNOWN)
			scan->history->driver = sysfs_identify(fd);
		device->driver = scan->history->driver;
		if (scan->reader->origins & HWCNT_FROM_HARDWARE)
			hardware_read_device(scan, fd);
		sysfs_read_counters(&scope, fd, HW_COUNTERS);
	} else if (listed->inode) {
		scope_fail(&scope, scan_name(scan, "device"), error_reason(error));
	}

	/* A switch has only port 0. */
	if (listed->index != NO_INDEX)
		for (uint32_t port = !!listed->last_port; port <= listed->last_port; port++)
			scan_found_port(scan, listed->name, port);
	else if (fd >= 0)
		sysfs_list_ports(&scope, fd, listed->name);

	FOR_EACH(port, device->ports, device->port_count)
		read_port(scan, fd, port);
	if (scan->reader->origins & HWCNT_FROM_SETUP)
		card_read_setup(&scope);
	if (scan->reader->origins & HWCNT_FROM_QPS && listed->index != NO_INDEX)
		qps_read(&scope);
	if (fd >= 0)
		close(fd);
}

static void interpret(const struct scan *scan, struct hwcnt_values *values, enum place place)
{
	enum driver_id driver = scan->device->driver;

	values_seal(values);
	values_classify(values, driver);
	FOR_EACH_RAW(value, values) {
		const struct traits *traits = &name_of(value->name)->traits;

		if (traits->pma.sticks_at && value->reading == traits->pma.sticks_at &&
		    !(traits->pma_wraps_on & BIT(driver)) &&
		    !(traits->pma.may_be_wide && scan->has_wide_pma))
			value->flags |= HWCNT_VALUE_SATURATED;
		if (drivers[driver]->all_ones_reason && value->reading == UINT64_MAX) {
			value->unavailable = drivers[driver]->all_ones_reason;
			value->value = value->reading = 0;
		}
	}
	values_mark_unfilled(values, driver, place);
}

int scan_finish_set(const struct scan *scan, struct counter_set *set)
{
	interpret(scan, &set->values, IN_COUNTER_SET);
	return values_derive_all(&set->values, NULL, scan->device->driver, &scan->reader->selection,
				 NULL);
}

static int finish_port(struct scan *scan, struct hwcnt_port *port)
{
	const struct selection *selection = &scan->reader->selection;
	const struct hwcnt_device *device = scan->device;
	struct scope_history *port_history = history_scope(scan->history, PORT_SCOPE(port->number));

	FOR_EACH(set, port->sets, port->set_count)
		if (scan_finish_set(scan, set))
			return -ENOMEM;
	interpret(scan, &port->values, port_place(device, port));
	if (!port_history ||
	    history_extend(scan->history, PORT_SCOPE(port->number), &port->values) ||
	    values_derive_all(&port->values, port_shared_values(device, port), device->driver,
			      selection, port_history->sources))
		return -ENOMEM;
	values_trim(&port->values);
	return 0;
}

void scan_device(struct scan *scan, const struct listed_device *listed)
{
	struct hwcnt_device *device =
		scan_check_memory(scan, snapshot_add_device(scan->snapshot, listed->name));
	struct history *history = listed->history;

	if (!device)
		return;
	device->id = history->id;
	device->index = listed->index;
	scan->device = device;
	scan->history = history;
	scan->has_wide_pma = false;
	memset(scan->votes, 0, sizeof(scan->votes));

	if (scan_is_late(scan))
		scope_add_unavailable(&(struct scan_scope){ scan, &device->values, DEVICE_SCOPE },
				      scan_name(scan, "device"), deadline_reason);
	else
		read_device(scan, listed);
	if (scan->out_of_memory)
		return;

	if (history->driver == DRIVER_UNKNOWN)
		history->driver = driver_by_votes(scan->votes);
	device->driver = history->driver;
	device->driver_name = drivers[device->driver]->name;
	interpret(scan, &device->values, ON_DEVICE);
	scan->out_of_memory |= history_extend(history, DEVICE_SCOPE, &device->values) != 0;
	FOR_EACH(port, device->ports, device->port_count)
		scan->out_of_memory |= finish_port(scan, port) != 0;
}
