// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* /dev/infiniband/rdma_cm, which is the host's. */
#include <fcntl.h>

#include "hwcnt_sysfs.h"

int sysfs_open_cm(int flags)
{
	bool was_host_only = sysfs_show_host_only(true);
	int fd = open("/dev/infiniband/rdma_cm", flags & ~O_CREAT);

	sysfs_show_host_only(was_host_only);
	return fd;
}

bool sysfs_is_cm(int fd)
{
	return false;
}
