// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * /sys/devices/hwcnt.N, which stands where a card has its PCI function: the RDMA device's link
 * "device" leads here, and "net" lists the interface.
 *
 * It is not the RDMA device's parent, since SMC takes any such parent for a struct pci_dev. It has
 * no file that calls into the driver, so its removal waits for nothing, and may run under RTNL.
 */
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "driver.h"

void hwcnt_hardware_dir_unlist_netdev(struct hwcnt_device *dev)
{
	ASSERT_RTNL();
	if (!dev->net_dir)
		return;
	/* A link that belongs to a namespace can be removed only with its directory. */
	kobject_del(dev->net_dir);
	kobject_put(dev->net_dir);
	dev->net_dir = NULL;
}

/* Under its present name, in place of any earlier one. */
int hwcnt_hardware_dir_list_netdev(struct hwcnt_device *dev)
{
	hwcnt_hardware_dir_unlist_netdev(dev);
	dev->net_dir = kobject_create_and_add("net", &dev->hardware_dir->kobj);
	if (!dev->net_dir)
		return -ENOMEM;
	/* In another namespace, the link could lead to another interface of the same name. */
	sysfs_enable_ns(dev->net_dir->sd);
	return sysfs_create_link(dev->net_dir, &dev->netdev->dev.kobj, dev->netdev->name);
}

int hwcnt_hardware_dir_create(struct hwcnt_device *dev)
{
	char name[sizeof("hwcnt.-2147483648")];
	struct device *dir;

	snprintf(name, sizeof(name), "hwcnt.%d", dev->number);
	dir = root_device_register(name);
	if (IS_ERR(dir))
		return PTR_ERR(dir);
	dev->hardware_dir = dir;
	return hwcnt_hardware_dir_list_netdev(dev);
}

/* Also after hwcnt_hardware_dir_create() has failed, or has not run. */
void hwcnt_hardware_dir_destroy(struct hwcnt_device *dev)
{
	hwcnt_hardware_dir_unlist_netdev(dev);
	if (dev->hardware_dir)
		root_device_unregister(dev->hardware_dir);
}

/* The link goes with @from's directory. */
void hwcnt_hardware_dir_link(struct hwcnt_device *dev, struct device *from)
{
	int err = sysfs_create_link(&from->kobj, &dev->hardware_dir->kobj, "device");

	if (err)
		dev_warn(from, "cannot create the link \"device\": %d\n", err);
}
