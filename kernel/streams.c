// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's file of streams. docs/counters.md describes it. */
#include <rdma/ib_sysfs.h>

#include "driver.h"

/* Gives only whole records, since the halves of one could be of different times. */
static ssize_t streams_read(struct file *file, struct kobject *kobject,
			    hwcnt_bin_attribute *attribute, char *buffer, loff_t offset,
			    size_t size)
{
	struct hwcnt_stream_record *records = (void *)buffer;
	struct ib_device *ibdev;
	u32 port;
	int count;

	if (offset % sizeof(*records) || size < sizeof(*records))
		return -EINVAL;
	ibdev = ib_port_sysfs_get_ibdev_kobj(kobject, &port);
	count = hwcnt_fw_read_streams(to_hwcnt_device(ibdev)->fw, offset / sizeof(*records),
				      records, size / sizeof(*records));
	return count < 0 ? count : count * sizeof(*records);
}
static BIN_ATTR_RO(streams, 0);

static hwcnt_bin_attribute *hwcnt_stream_tables[] = { &bin_attr_streams, NULL };

const struct attribute_group hwcnt_streams_group = {
	.bin_attrs = hwcnt_stream_tables,
};
