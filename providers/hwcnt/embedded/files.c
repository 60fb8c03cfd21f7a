// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the device's files under /sys ask of it. */
#include <unistd.h>

#include "embedded.h"
#include "hwcnt_interface.h"
#include "hwcnt_sysfs.h"

int sysfs_query_link(struct hwcnt_link *link)
{
	const struct run *run = run_get();
	int error = run ? 0 : EIO, fd;

	*link = (struct hwcnt_link){ .enabled = true, .running = true };
	if (!error && run->has_uplink) {
		fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
		error = fd < 0 || interface_query_link(fd, embedded_interface(), link) ? EIO : 0;
		if (fd >= 0)
			close(fd);
	}
	if (!error && (run_port_is_down(run) || run_device_has_failed(run)))
		link->enabled = link->running = false;
	return error;
}
