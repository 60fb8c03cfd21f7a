// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "neighbours.h"
#include "netlink.h"
#include "sysfs.h"

struct search {
	const struct scan *scan;
	const char *netdev;
	struct neighbours *neighbours;
};

static bool is_on(int device_fd, const char *file, const char *netdev)
{
	char text[TEXT_FILE_SIZE];

	return !read_text_file(device_fd, file, text) && !strcmp(text, netdev);
}

static bool on_device(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *name = nla_find(first, length, ATTR(DEV_NAME));
	const struct nlattr *index = nla_find(first, length, ATTR(DEV_INDEX));
	const struct search *search = argument;
	struct neighbours *neighbours = search->neighbours;
	int fd = name && index ? openat(search->scan->class_fd, nla_get_string(name),
					O_PATH | O_DIRECTORY | O_CLOEXEC) :
				 -1;

	if (fd < 0)
		return true;
	if (is_on(fd, drivers[DRIVER_rxe]->borrowed_hardware_file, search->netdev))
		neighbours->sender = nla_get_u32(index);
	else if (sysfs_identify(fd) == DRIVER_hwcnt &&
		 is_on(fd, "ports/1/gid_attrs/ndevs/0", search->netdev))
		snprintf(neighbours->watcher, sizeof(neighbours->watcher), "%s",
			 nla_get_string(name));
	close(fd);
	return true;
}

void neighbours_find(struct scan *scan, struct neighbours *neighbours)
{
	const struct hwcnt_device *device = scan->device;
	struct search search = { scan, device->ports->netdev, neighbours };
	bool is_watcher = device->driver == DRIVER_hwcnt;

	*neighbours = (struct neighbours){ .sender = is_watcher ? NO_INDEX : device->index };
	if ((is_watcher || device->driver == DRIVER_rxe) && search.netdev && scan->netlink)
		netlink_call(scan->netlink,
			     netlink_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, NO_INDEX, NO_PORT),
			     on_device, &search);
}
