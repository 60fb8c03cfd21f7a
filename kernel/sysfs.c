// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The device's own files in sysfs, and the list of its port's. */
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

static struct hwcnt_device *hwcnt_device_of(struct device *device)
{
	return to_hwcnt_device(rdma_device_to_ibdev(device));
}

static ssize_t rdma_cm_show(struct device *device, struct device_attribute *attr, char *text)
{
	return sysfs_emit(text, "%d\n", READ_ONCE(hwcnt_device_of(device)->offered_to_cm));
}

static ssize_t rdma_cm_store(struct device *device, struct device_attribute *attr, const char *text,
			     size_t size)
{
	bool offered;
	int err = kstrtobool(text, &offered);

	if (!err)
		err = hwcnt_offer_to_cm(hwcnt_device_of(device), offered);
	return err ? err : size;
}
static DEVICE_ATTR_RW(rdma_cm);

/*
 * The core gives a device one directory in each network namespace, at any time. is_visible is the
 * only call that tells a driver of each, and a group cannot hold a link.
 */
static umode_t hwcnt_furnish(struct kobject *kobject, struct attribute *attribute, int index)
{
	struct device *device = kobj_to_dev(kobject);

	if (!index)
		hwcnt_hardware_dir_link(hwcnt_device_of(device), device);
	return attribute->mode;
}

static struct attribute *hwcnt_attributes[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	&dev_attr_rdma_cm.attr,
	NULL,
};

static const struct attribute_group hwcnt_group = {
	.attrs = hwcnt_attributes,
	.is_visible = hwcnt_furnish,
};

static const struct attribute_group *hwcnt_port_groups[] = {
	&hwcnt_cc_group,	 &hwcnt_cc_params_group, &hwcnt_cc_stats_group,
	&hwcnt_cc_cleared_group, &hwcnt_streams_group,	 NULL,
};

const struct ib_device_ops hwcnt_sysfs_ops = {
	.device_group = &hwcnt_group,
	.port_groups = hwcnt_port_groups,
};
