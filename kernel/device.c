// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The life of a device: its firmware, and its hold on an interface. */
#include <linux/etherdevice.h>
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>

#include "driver.h"

/* The middle of a GUID. Soft-RoCE has 0xfffe there, and libibumad needs GUIDs to differ. */
#define HWCNT_MAX_NUMBER 0xfffd

static DEFINE_IDA(hwcnt_numbers);

/* After a namespace move it would be too late to remove the hooks. */
void hwcnt_device_lose_netdev(struct hwcnt_device *dev)
{
	struct ib_device *ibdev;

	ASSERT_RTNL();
	hwcnt_detach(dev);
	hwcnt_hardware_dir_unlist_netdev(dev);
	hwcnt_fw_halt(dev->fw);

	spin_lock(&dev->link_lock);
	WRITE_ONCE(dev->netdev_gone, true);
	spin_unlock(&dev->link_lock);

	/* If this fails, the device is either going away or yet to meet hwcnt_enable_driver(). */
	ibdev = hwcnt_get_ibdev(dev);
	if (ibdev) {
		ib_unregister_device_queued(ibdev);
		ib_device_put(ibdev);
	}
}

static const struct hwcnt_fw_host_ops hwcnt_host_ops = {
	.query_link = hwcnt_port_query_link,
	.query_link_counts = hwcnt_port_query_link_counts,
	.admit_congestion = hwcnt_admit_congestion,
	.release_frame = hwcnt_release_frame,
	.notify = hwcnt_notify,
	.add_address = hwcnt_filter_add,
	.remove_address = hwcnt_filter_remove,
	.hold_queue = hwcnt_qp_hold,
	.release_queue = hwcnt_qp_release,
};

static struct hwcnt_device *hwcnt_device_alloc(struct net_device *netdev)
{
	struct hwcnt_device *dev = kzalloc(sizeof(*dev), GFP_KERNEL);

	if (!dev)
		return NULL;
	kref_init(&dev->kref);
	dev_hold(netdev);
	dev->netdev = netdev;
	dev->number = -1;
	INIT_LIST_HEAD(&dev->attached);
	spin_lock_init(&dev->link_lock);
	ida_init(&dev->qp_numbers);
	xa_init_flags(&dev->queue_sets, XA_FLAGS_ALLOC1);
	hwcnt_filter_init(dev);
	hwcnt_port_init(dev);
	return dev;
}

static void hwcnt_device_free(struct kref *kref)
{
	struct hwcnt_device *dev = container_of(kref, struct hwcnt_device, kref);

	rtnl_lock();
	hwcnt_detach(dev);
	hwcnt_hardware_dir_destroy(dev);
	rtnl_unlock();
	cancel_work_sync(&dev->speed_work);

	if (dev->fw) {
		hwcnt_fw_halt(dev->fw);
		synchronize_net();
		hwcnt_fw_destroy(dev->fw);
	}
	hwcnt_put_template(dev);
	xa_destroy(&dev->queue_sets);
	if (dev->number >= 0)
		ida_free(&hwcnt_numbers, dev->number);
	ida_destroy(&dev->qp_numbers);
	dev_put(dev->netdev);
	kfree(dev);
}

/* Not under RTNL. */
void hwcnt_device_put(struct hwcnt_device *dev)
{
	kref_put(&dev->kref, hwcnt_device_free);
}

/* A MAC address alone is not unique: VLANs and bonds share theirs. */
static int hwcnt_assign_guid(struct hwcnt_device *dev)
{
	u8 *guid = (u8 *)&dev->guid;
	const u8 *mac = dev->netdev->dev_addr;

	dev->number = ida_alloc_max(&hwcnt_numbers, HWCNT_MAX_NUMBER, GFP_KERNEL);
	if (dev->number < 0)
		return dev->number;

	memcpy(guid, mac, 3);
	guid[0] |= 0x02; /* locally administered, and so never zero */
	guid[3] = dev->number >> 8;
	guid[4] = dev->number;
	memcpy(guid + 5, mac + 3, 3);
	return 0;
}

static int hwcnt_start_firmware(struct hwcnt_device *dev)
{
	struct hwcnt_fw_config config = {
		.ops = &hwcnt_host_ops,
		.host = dev,
		.lanes = nr_cpu_ids,
		.caps = HWCNT_CAP_DROP,
		.own_mac_id = hwcnt_assign_mac_id(dev->netdev),
	};
	struct hwcnt_fw *fw;
	int err;

	memcpy(config.guid, &dev->guid, sizeof(config.guid));
	err = hwcnt_fw_create(&config, &fw);
	if (err)
		return err;
	dev->fw = fw;
	return hwcnt_select_template(dev);
}

/* Under RTNL, which the core did not hold when it looked the interface up. */
static int hwcnt_claim_netdev(struct hwcnt_device *dev)
{
	struct net_device *netdev = dev->netdev;
	int err;

	if (netdev->reg_state != NETREG_REGISTERED)
		return -ENODEV;
	if (netdev->type != ARPHRD_ETHER || netdev->addr_len != ETH_ALEN)
		return -EINVAL;
	if (hwcnt_attached_device(netdev))
		return -EEXIST;

	err = hwcnt_assign_guid(dev);
	if (err)
		return err;
	err = hwcnt_hardware_dir_create(dev);
	if (err)
		return err;
	err = hwcnt_start_firmware(dev);
	if (err)
		return err;
	hwcnt_port_refresh(dev);
	hwcnt_port_read_speed(dev);
	return hwcnt_attach(dev);
}

/* Returns a device that counts but is not registered, or an error pointer. */
struct hwcnt_device *hwcnt_device_create(struct net_device *netdev)
{
	struct hwcnt_device *dev = hwcnt_device_alloc(netdev);
	int err;

	if (!dev)
		return ERR_PTR(-ENOMEM);
	rtnl_lock();
	err = hwcnt_claim_netdev(dev);
	rtnl_unlock();
	if (!err)
		return dev;
	hwcnt_device_put(dev);
	return ERR_PTR(err);
}
