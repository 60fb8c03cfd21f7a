// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads one device from all origins, and works out what its numbers mean. */
#include <fcntl.h>
#include <unistd.h>

#include "scan.h"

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

void scan_add_port(struct scan *scan, const char *device_name, uint32_t number)
{
	if (selection_has_port(&scan->reader->selection, device_name, number))
		scan_need(scan, device_add_port(scan->device, number));
	else
		scan->device->has_more_ports = true;
}

/* Returns NULL, or the reason why it did not work. */
static const char *read_over_netlink(const struct level *level, const struct hwcnt_port *port)
{
	const struct name *name = scan_name(level->scan, "netlink");
	const char *reason = level_should_skip(level, name);
	int error;

	if (reason)
		return reason;
	error = nldev_read_counters(level, port);
	reason = error ? error_reason(error) : NULL;
	level_note(level, name, reason);
	return reason;
}

static void read_directories(const struct level *level, int port_fd, bool has_hw_counters)
{
	struct scan *scan = level->scan;
	bool has_pma = sysfs_read_counters(level, port_fd, PMA_COUNTERS);
	const char *reason = ABSENT_REASON;

	if (has_hw_counters) {
		if (!has_pma && faccessat(port_fd, HW_COUNTERS, F_OK, 0))
			reason = hidden_reason;
	} else {
		has_hw_counters = sysfs_read_counters(level, port_fd, HW_COUNTERS);
		if (!has_pma && !has_hw_counters && !scan->device->values.count)
			reason = maybe_hidden_reason;
	}
	sysfs_read_counters(level, port_fd, LEGACY_COUNTERS);
	if (!has_pma)
		level_add_unavailable(level, scan_name(scan, PMA_COUNTERS), reason);
	if (!has_hw_counters)
		level_add_unavailable(level, scan_name(scan, HW_COUNTERS), reason);
}

static void read_port_files(const struct level *level, int device_fd, struct hwcnt_port *port,
			    bool has_hw_counters)
{
	char path[32];
	int fd, error;

	snprintf(path, sizeof(path), "ports/%u", port->number);
	fd = open_at(device_fd, path);
	error = errno;
	if (fd < 0) {
		level_fail(level, scan_name(level->scan, "port"), error_reason(error));
		return;
	}
	read_directories(level, fd, has_hw_counters);
	sysfs_read_link(level, fd, port);
	close(fd);
}

static void read_port(struct scan *scan, int device_fd, struct hwcnt_port *port)
{
	const struct level level = { scan, &port->values, PORT_LEVEL(port->number) };
	bool is_on_netlink = scan->device->index != NO_INDEX;
	const char *failure = NULL;

	if (scan_is_late(scan)) {
		level_add_unavailable(&level, scan_name(scan, "port"), deadline_reason);
		return;
	}
	port->read_ns = clock_ns(CLOCK_MONOTONIC);
	if (is_on_netlink) {
		failure = read_over_netlink(&level, port);
		nldev_read_link(scan, port);
	}
	if (device_fd >= 0)
		read_port_files(&level, device_fd, port, is_on_netlink && !failure);
	else if (failure)
		level_add_unavailable(&level, scan_name(scan, HW_COUNTERS), failure);
	if (scan->reader->origins & HWCNT_FROM_ETHTOOL && port->netdev)
		ethtool_read_pauses(&level, port->netdev);
}

static void read_device(struct scan *scan, const struct listed_device *listed)
{
	struct hwcnt_device *device = scan->device;
	const struct level level = { scan, &device->values, DEVICE_LEVEL };
	int fd = listed->inode ? open_at(scan->class_fd, listed->name) : -1;
	int error = errno;

	if (fd >= 0) {
		if (scan->history->driver == DRIVER_UNKNOWN)
			scan->history->driver = sysfs_identify(fd);
		sysfs_read_counters(&level, fd, HW_COUNTERS);
	} else if (listed->inode) {
		level_fail(&level, scan_name(scan, "device"), error_reason(error));
	}

	/* A switch has only port 0. */
	if (listed->index != NO_INDEX)
		for (uint32_t port = !!listed->last_port; port <= listed->last_port; port++)
			scan_add_port(scan, listed->name, port);
	else if (fd >= 0)
		sysfs_list_ports(&level, fd, listed->name);

	FOR_EACH(port, device->ports, device->port_count)
		read_port(scan, fd, port);
	if (scan->reader->origins & HWCNT_FROM_QPS && listed->index != NO_INDEX)
		qps_read(&level);
	if (fd >= 0)
		close(fd);
}

static void interpret(const struct scan *scan, struct hwcnt_values *values)
{
	enum driver driver = scan->device->driver;

	values_seal(values);
	FOR_EACH_RAW(value, values) {
		const struct traits *traits = &name_of(value->name)->traits;

		if (traits->gauge_on & BIT(driver))
			value->flags |= HWCNT_VALUE_GAUGE;
		if (traits->sticks_at && value->reading == traits->sticks_at &&
		    !(traits->may_be_wide && scan->has_wide_pma))
			value->flags |= HWCNT_VALUE_SATURATED;
		if (driver == DRIVER_ionic && value->reading == UINT64_MAX) {
			value->unavailable = "the firmware marks it as invalid";
			value->value = value->reading = 0;
		}
	}
}

static int finish_port(struct scan *scan, struct hwcnt_port *port)
{
	const struct selection *selection = &scan->reader->selection;
	const struct hwcnt_device *device = scan->device;
	struct pasts *pasts = history_level(scan->history, PORT_LEVEL(port->number));

	FOR_EACH(set, port->sets, port->set_count) {
		interpret(scan, &set->values);
		if (values_derive_all(&set->values, NULL, device->driver, selection, NULL))
			return -ENOMEM;
	}
	interpret(scan, &port->values);
	if (!pasts || history_extend(scan->history, PORT_LEVEL(port->number), &port->values) ||
	    values_derive_all(&port->values, device_shared_values(device), device->driver,
			      selection, pasts->sources))
		return -ENOMEM;
	values_trim(&port->values);
	return 0;
}

void scan_device(struct scan *scan, const struct listed_device *listed)
{
	struct hwcnt_device *device =
		scan_need(scan, snapshot_add_device(scan->snapshot, listed->name));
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
		level_add_unavailable(&(struct level){ scan, &device->values, DEVICE_LEVEL },
				      scan_name(scan, "device"), deadline_reason);
	else
		read_device(scan, listed);
	if (scan->out_of_memory)
		return;

	if (history->driver == DRIVER_UNKNOWN)
		history->driver = driver_by_votes(scan->votes);
	device->driver = history->driver;
	device->driver_name = driver_names[device->driver];
	interpret(scan, &device->values);
	scan->out_of_memory |= history_extend(history, DEVICE_LEVEL, &device->values) != 0;
	FOR_EACH(port, device->ports, device->port_count)
		scan->out_of_memory |= finish_port(scan, port) != 0;
}
