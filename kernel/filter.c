// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Keeps the interface's address filter open for the rules that deliver. A change needs RTNL, which
 * cannot be taken under the firmware's mutex, so it is noted there and made before the call
 * returns.
 */
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>

#include "driver.h"

struct hwcnt_address_use {
	struct list_head node;
	u8 mac[ETH_ALEN] __aligned(2);
	bool is_wanted; /* by its rule */
	bool is_applied;
};

void hwcnt_filter_init(struct hwcnt_device *dev)
{
	mutex_init(&dev->filter_lock);
	INIT_LIST_HEAD(&dev->filter_changes);
	INIT_LIST_HEAD(&dev->filter_settled);
}

int hwcnt_filter_add(void *host, const u8 *mac, void **handle)
{
	struct hwcnt_address_use *use = kzalloc(sizeof(*use), GFP_KERNEL_ACCOUNT);
	struct hwcnt_device *dev = host;

	if (!use)
		return -ENOMEM;
	memcpy(use->mac, mac, ETH_ALEN);
	use->is_wanted = true;
	mutex_lock(&dev->filter_lock);
	list_add_tail(&use->node, &dev->filter_changes);
	WRITE_ONCE(dev->filter_is_stale, true);
	mutex_unlock(&dev->filter_lock);
	*handle = use;
	return 0;
}

void hwcnt_filter_remove(void *host, void *handle)
{
	struct hwcnt_address_use *use = handle;
	struct hwcnt_device *dev = host;

	mutex_lock(&dev->filter_lock);
	use->is_wanted = false;
	list_move_tail(&use->node, &dev->filter_changes);
	WRITE_ONCE(dev->filter_is_stale, true);
	mutex_unlock(&dev->filter_lock);
}

/* The interface's own address needs no entry, and one could make it promiscuous. */
static void hwcnt_apply_address(struct net_device *netdev, struct hwcnt_address_use *use)
{
	int err;

	if (ether_addr_equal_unaligned(use->mac, netdev->dev_addr))
		return;
	err = is_multicast_ether_addr(use->mac) ? dev_mc_add(netdev, use->mac) :
						  dev_uc_add(netdev, use->mac);
	if (err)
		netdev_warn_once(netdev, "hwcnt: cannot listen to %pM: %d\n", use->mac, err);
	use->is_applied = !err;
}

static void hwcnt_withdraw_address(struct net_device *netdev, struct hwcnt_address_use *use)
{
	if (use->is_applied && is_multicast_ether_addr(use->mac))
		dev_mc_del(netdev, use->mac);
	else if (use->is_applied)
		dev_uc_del(netdev, use->mac);
	use->is_applied = false;
}

void hwcnt_filter_sync(struct hwcnt_device *dev)
{
	struct hwcnt_address_use *use, *next;

	if (!READ_ONCE(dev->filter_is_stale))
		return;
	rtnl_lock();
	mutex_lock(&dev->filter_lock);
	list_for_each_entry_safe(use, next, &dev->filter_changes, node) {
		if (use->is_wanted) {
			if (!list_empty(&dev->attached))
				hwcnt_apply_address(dev->netdev, use);
			list_move(&use->node, &dev->filter_settled);
		} else {
			hwcnt_withdraw_address(dev->netdev, use);
			list_del(&use->node);
			kfree(use);
		}
	}
	WRITE_ONCE(dev->filter_is_stale, false);
	mutex_unlock(&dev->filter_lock);
	rtnl_unlock();
}

/* An address that was the interface's own now needs an entry. */
void hwcnt_filter_refresh(struct hwcnt_device *dev)
{
	struct hwcnt_address_use *use;

	ASSERT_RTNL();
	mutex_lock(&dev->filter_lock);
	list_for_each_entry(use, &dev->filter_settled, node)
		if (!use->is_applied)
			hwcnt_apply_address(dev->netdev, use);
	mutex_unlock(&dev->filter_lock);
}

/* The rules outlast the device's hold on its interface. */
void hwcnt_filter_withdraw_all(struct hwcnt_device *dev)
{
	struct hwcnt_address_use *use;

	ASSERT_RTNL();
	mutex_lock(&dev->filter_lock);
	list_for_each_entry(use, &dev->filter_changes, node)
		hwcnt_withdraw_address(dev->netdev, use);
	list_for_each_entry(use, &dev->filter_settled, node)
		hwcnt_withdraw_address(dev->netdev, use);
	mutex_unlock(&dev->filter_lock);
}
