// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "neighbours.h"
#include "netlink.h"
#include "sysfs.h"

struct search {
	struct scan *scan;
	const char *netdev;
	struct neighbours *neighbours;
	uint32_t *watchers; /* the indexes of all hwcnt devices */
	size_t watcher_count;
};

static bool is_soft_roce_on(int device_fd, const char *netdev)
{
	char text[TEXT_FILE_SIZE];

	return !read_text_file(device_fd, drivers[DRIVER_rxe]->borrowed_hardware_file, text) &&
	       !strcmp(text, netdev);
}

static bool on_device(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *name = nla_find(first, length, ATTR(DEV_NAME));
	const struct nlattr *index = nla_find(first, length, ATTR(DEV_INDEX));
	struct search *search = argument;
	uint32_t *watcher = NULL;
	int fd;

	if (!name || !index)
		return true;
	fd = openat(search->scan->class_fd, nla_get_string(name), O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return true;
	if (is_soft_roce_on(fd, search->netdev))
		search->neighbours->sender = nla_get_u32(index);
	else if (sysfs_identify(fd) == DRIVER_hwcnt)
		watcher = scan_check_memory(search->scan,
					    APPEND(search->watchers, search->watcher_count));
	if (watcher)
		*watcher = nla_get_u32(index);
	close(fd);
	return true;
}

static bool on_watcher(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *name = nla_find(first, length, ATTR(DEV_NAME));
	const struct nlattr *netdev = nla_find(first, length, ATTR(NDEV_NAME));
	const struct search *search = argument;

	if (name && netdev && !nla_strcmp(netdev, search->netdev))
		nla_strlcpy(search->neighbours->watcher, name, sizeof(search->neighbours->watcher));
	return true;
}

void neighbours_find(struct scan *scan, struct neighbours *neighbours)
{
	const struct hwcnt_device *device = scan->device;
	struct search search = { .scan = scan,
				 .netdev = device->ports->netdev,
				 .neighbours = neighbours };
	bool is_watcher = device->driver == DRIVER_hwcnt;

	*neighbours = (struct neighbours){ .sender = is_watcher ? NO_INDEX : device->index };
	if ((!is_watcher && device->driver != DRIVER_rxe) || !search.netdev || !scan->netlink)
		return;
	netlink_call(scan->netlink,
		     netlink_request(RDMA_NLDEV_CMD_GET, NLM_F_DUMP, NO_INDEX, NO_PORT), on_device,
		     &search);
	FOR_EACH(index, search.watchers, search.watcher_count)
		netlink_call(scan->netlink, netlink_request(RDMA_NLDEV_CMD_PORT_GET, 0, *index, 1),
			     on_watcher, &search);
	free(search.watchers);
}
