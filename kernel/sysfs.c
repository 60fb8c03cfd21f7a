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

static struct attribute *hwcnt_attributes[] = {
	&dev_attr_board_id.attr,
	&dev_attr_hca_type.attr,
	&dev_attr_rdma_cm.attr,
	NULL,
};

static const struct attribute_group hwcnt_group = {
	.attrs = hwcnt_attributes,
};

static const struct attribute_group *hwcnt_port_groups[] = {
	&hwcnt_cc_group,	 &hwcnt_cc_params_group, &hwcnt_cc_stats_group,
	&hwcnt_cc_cleared_group, &hwcnt_streams_group,	 NULL,
};

const struct ib_device_ops hwcnt_sysfs_ops = {
	.device_group = &hwcnt_group,
	.port_groups = hwcnt_port_groups,
};

/*
 * An RDMA device has one struct device in each network namespace, and gets another whenever a
 * namespace is created. The driver core calls this for each of them, of every vendor.
 */
static int hwcnt_add_device_link(struct device *device HWCNT_AND_CLASS_INTERFACE)
{
	if (rdma_device_to_ibdev(device)->ops.driver_id == HWCNT_DRIVER_ID)
		hwcnt_hardware_dir_link(hwcnt_device_of(device), device);
	return 0;
}

static struct class_interface hwcnt_class_interface = {
	.add_dev = hwcnt_add_device_link,
};

int __init hwcnt_sysfs_init(void)
{
	/* The RDMA core does not export its class, but sets it in each device that it allocates. */
	struct hwcnt_registration *unused = ib_alloc_device(hwcnt_registration, ibdev);

	if (!unused)
		return -ENOMEM;
	hwcnt_class_interface.class = unused->ibdev.dev.class;
	ib_dealloc_device(&unused->ibdev);
	return class_interface_register(&hwcnt_class_interface);
}

void hwcnt_sysfs_exit(void)
{
	class_interface_unregister(&hwcnt_class_interface);
}
