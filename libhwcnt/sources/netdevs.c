// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Which network interfaces stand for a port. */
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "model/snapshot.h"

static bool is_listed(const char *list, const char *name)
{
	while (list && *list) {
		size_t length = strcspn(list, " ");

		if (length == strlen(name) && !strncmp(list, name, length))
			return true;
		list += length + strspn(list + length, " ");
	}
	return false;
}

static bool has_entry(int netdev_fd, const char *prefix, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s%s", prefix, name);
	return !faccessat(netdev_fd, path, F_OK, 0);
}

/* An InfiniBand port does not name its IPoIB interfaces. Their dev_port counts ports from 0. */
static bool is_ipoib_of(int netdev_fd, const struct hwcnt_port *port)
{
	char text[TEXT_FILE_SIZE];
	uint64_t number;

	return port->link_layer && !strcmp(port->link_layer, "InfiniBand") &&
	       has_entry(netdev_fd, "device/infiniband/", port->device->name) &&
	       !read_text_file(netdev_fd, "dev_port", text) && parse_decimal(text, &number) &&
	       number + 1 == port->number;
}

bool hwcnt_port_has_netdev(const struct hwcnt_port *port, const char *name)
{
	const char *sysfs = port->device->snapshot->sysfs;
	char path[PATH_MAX];
	bool found;
	int fd;

	if ((port->netdev && !strcmp(port->netdev, name)) || is_listed(port->bond_members, name))
		return true;
	if (!sysfs || strchr(name, '/'))
		return false;
	snprintf(path, sizeof(path), "%s/class/net/%s", sysfs, name);
	fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return false;
	found = (port->netdev && has_entry(fd, "lower_", port->netdev)) || is_ipoib_of(fd, port);
	close(fd);
	return found;
}
