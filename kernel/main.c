// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The module: the "hwcnt" link type, and the interface events that its devices follow. */
#include <linux/module.h>
#include <rdma/rdma_netlink.h>

#include "driver.h"

static int hwcnt_check_upper(struct netdev_notifier_changeupper_info *change)
{
	if (!change->linking || !hwcnt_would_stack_congestion(change->info.dev, change->upper_dev))
		return NOTIFY_DONE;
	NL_SET_ERR_MSG_MOD(change->info.extack, "DCQCN is on both above and below this link");
	return notifier_from_errno(-EBUSY);
}

static int hwcnt_netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct hwcnt_device *dev = hwcnt_attached_device(netdev_notifier_info_to_dev(info));

	if (event == NETDEV_PRECHANGEUPPER)
		return hwcnt_check_upper(info);
	if (!dev)
		return NOTIFY_DONE;

	switch (event) {
	case NETDEV_UNREGISTER: /* also sent before a move to another namespace */
		hwcnt_device_lose_netdev(dev);
		return NOTIFY_OK;
	case NETDEV_CHANGENAME:
		if (hwcnt_hardware_dir_list_netdev(dev))
			netdev_warn(dev->netdev, "hwcnt cannot list the new name in sysfs\n");
		return NOTIFY_OK;
	case NETDEV_CHANGEADDR:
		hwcnt_filter_refresh(dev);
		hwcnt_port_refresh(dev);
		hwcnt_gids_changed(dev);
		return NOTIFY_OK;
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
	case NETDEV_CHANGEMTU:
		hwcnt_port_refresh(dev);
		return NOTIFY_OK;
	default:
		return NOTIFY_DONE;
	}
}

static struct notifier_block hwcnt_netdev_notifier = {
	.notifier_call = hwcnt_netdev_event,
};

static struct rdma_link_ops hwcnt_link_ops = {
	.type = "hwcnt",
	.newlink = hwcnt_add_link,
};

static int __init hwcnt_init(void)
{
	int err = register_netdevice_notifier(&hwcnt_netdev_notifier);

	if (err)
		return err;
	err = hwcnt_sysfs_init();
	if (err)
		goto err_notifier;
	err = hwcnt_order_init();
	if (err)
		goto err_sysfs;
	hwcnt_stats_init();
	rdma_link_register(&hwcnt_link_ops);
	return 0;

err_sysfs:
	hwcnt_sysfs_exit();
err_notifier:
	unregister_netdevice_notifier(&hwcnt_netdev_notifier);
	return err;
}

static void __exit hwcnt_exit(void)
{
	rdma_link_unregister(&hwcnt_link_ops);
	hwcnt_order_exit();
	ib_unregister_driver(HWCNT_DRIVER_ID);
	hwcnt_sysfs_exit();
	unregister_netdevice_notifier(&hwcnt_netdev_notifier);
}

module_init(hwcnt_init);
module_exit(hwcnt_exit);

MODULE_DESCRIPTION("RDMA counter device for any Ethernet interface");
MODULE_LICENSE("Dual BSD/GPL");
MODULE_ALIAS_RDMA_LINK("hwcnt");
MODULE_SOFTDEP("post: ib_umad");
