// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device's own files in sysfs. */
#include "driver.h"

/* Prometheus' node_exporter gives up on all devices if one lacks this. */
static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "hwcnt\n");
}
static DEVICE_ATTR_RO(board_id);

static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "hwcnt\n");
}
static DEVICE_ATTR_RO(hca_type);

static struct attribute *hwcnt_attributes[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	NULL,
};

static const struct attribute_group hwcnt_group = {
	.attrs = hwcnt_attributes,
};

const struct ib_device_ops hwcnt_sysfs_ops = {
	.device_group = &hwcnt_group,
};
