// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Takes a snapshot: finds the devices, and shares the time out among them. */
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "device.h"
#include "devlink.h"
#include "hardware.h"
#include "link_quality.h"
#include "modules.h"
#include "netlink.h"
#include "nldev.h"
#include "pci.h"
#include "routes.h"
#include "sysfs.h"

/* Keeps inodes apart from netlink's indexes. */
#define ID_FROM_INODE (1ull << 63)

static int list_devices(struct scan *scan)
{
	const struct hwcnt_reader *reader = scan->reader;
	bool uses_sysfs = reader->origins & HWCNT_FROM_SYSFS;
	char path[PATH_MAX];
	int error;

	snprintf(path, sizeof(path), "%s/class/infiniband", reader->sysfs ? reader->sysfs : "/sys");
	scan->class_fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	error = scan->class_fd < 0 ? -errno : 0;
	/* Opening the socket would load ib_core on a host that has no use for it. */
	if (error == -ENOENT && !reader->sysfs && !access("/sys/class/net", F_OK))
		return 0;
	if (error == -ENOENT || !uses_sysfs)
		error = 0;

	if (reader->origins & HWCNT_FROM_NETLINK) {
		scan->out_of_memory |= netlink_open(&scan->netlink) == -ENOMEM;
		if (scan->netlink)
			nldev_list_devices(scan);
		scan_sort_devices(scan);
	}
	if (uses_sysfs && scan->class_fd >= 0)
		error = sysfs_list_devices(scan);
	scan_sort_devices(scan);
	return scan->listed_count ? 0 : error;
}

/* No device but the last gets more than half of the time that is left. */
static uint64_t share_of_time(uint64_t deadline_ns, bool is_last)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	return is_last || now >= deadline_ns ? deadline_ns : now + (deadline_ns - now) / 2;
}

static void read_devices(struct scan *scan)
{
	struct hwcnt_reader *reader = scan->reader;
	uint64_t deadline_ns = scan->snapshot->read_ns + reader->deadline_ns;
	size_t first = reader->first_device;

	FOR_EACH(listed, scan->listed, scan->listed_count) {
		uint64_t id = listed->index != NO_INDEX ? listed->index + 1ull :
							  listed->inode | ID_FROM_INODE;

		listed->history = scan_check_memory(scan, history_find(&reader->histories, id));
	}
	if (!scan->out_of_memory)
		history_sweep(&reader->histories);

	for (size_t i = 0; i < scan->listed_count && !scan->out_of_memory; i++) {
		size_t position = (first + i) % scan->listed_count;
		bool was_partial = scan->snapshot->is_partial;

		if (reader->deadline_ns)
			scan->deadline_ns = share_of_time(deadline_ns, i + 1 == scan->listed_count);
		scan_device(scan, &scan->listed[position]);
		if (scan->snapshot->is_partial && !was_partial)
			reader->first_device = position + !i;
	}
}

static int take(struct scan *scan)
{
	struct hwcnt_snapshot *snapshot = scan->snapshot;
	int error;

	snapshot->series = scan->reader->series;
	snapshot->time_ns = clock_ns(CLOCK_REALTIME);
	snapshot->read_ns = clock_ns(CLOCK_MONOTONIC);
	snapshot->is_of_this_host = !scan->reader->sysfs;
	snapshot->sysfs = scan->reader->sysfs ?
				  scan_check_memory(scan, names_add_text(snapshot->names,
									 scan->reader->sysfs)) :
				  "/sys";
	hardware_read_host(scan);
	error = list_devices(scan);
	if (!error)
		read_devices(scan);
	if (!error && !scan->out_of_memory && scan->reader->origins & HWCNT_FROM_HARDWARE)
		pci_find_idle_functions(scan);
	if (!error && !scan->out_of_memory && scan->reader->origins & HWCNT_FROM_SETUP) {
		routes_read(scan);
		devlink_read_health(scan);
	}
	if (!error && scan->reader->origins & (HWCNT_FROM_SETUP | HWCNT_FROM_MODULES))
		link_quality_read(scan);
	if (!error && scan->reader->origins & HWCNT_FROM_MODULES)
		modules_read(scan);
	if (!error && !scan->out_of_memory && scan->reader->stage)
		scan->reader->stage->run(scan->reader->stage, scan);

	FOR_EACH(listed, scan->listed, scan->listed_count)
		free(listed->name);
	free(scan->listed);
	nl_socket_free(scan->netlink);
	if (scan->class_fd >= 0)
		close(scan->class_fd);
	if (scan->ethtool_fd >= 0)
		close(scan->ethtool_fd);
	return scan->out_of_memory ? -ENOMEM : error;
}

int hwcnt_reader_take(struct hwcnt_reader *reader, struct hwcnt_snapshot **snapshot)
{
	struct scan scan = { .reader = reader, .class_fd = -1, .ethtool_fd = -1 };
	int error;

	pthread_mutex_lock(&reader->lock);
	reader->has_started = true;
	scan.snapshot = snapshot_new(reader->names);
	error = scan.snapshot ? take(&scan) : -ENOMEM;
	pthread_mutex_unlock(&reader->lock);
	if (error) {
		hwcnt_snapshot_free(scan.snapshot);
		return error;
	}
	snapshot_seal(scan.snapshot);
	*snapshot = scan.snapshot;
	return 0;
}
