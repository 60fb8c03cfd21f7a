// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's GID table, by which programs and the RDMA CM find the device of an interface. */
#include <linux/rtnetlink.h>
#include <net/addrconf.h>

#include "driver.h"

#define HWCNT_LINK_LOCAL_PREFIX 0xfe80000000000000ULL

/* The core takes a GID of zeros for an empty entry. */
static int hwcnt_query_gid(struct ib_device *ibdev, u32 port, int index, union ib_gid *gid)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);
	struct hwcnt_link link;

	hwcnt_port_query_link(dev, &link);
	memset(gid, 0, sizeof(*gid));
	switch (index) {
	case HWCNT_GID_LINK_LOCAL:
		gid->global.subnet_prefix = cpu_to_be64(HWCNT_LINK_LOCAL_PREFIX);
		addrconf_addr_eui48((u8 *)&gid->global.interface_id, (const char *)link.mac);
		return 0;
	case HWCNT_GID_RDMA_CM:
		/* On a port that is not RoCE, the CM looks for the MAC, padded with zeros. */
		if (READ_ONCE(dev->offered_to_cm))
			memcpy(gid->raw, link.mac, sizeof(link.mac));
		return 0;
	default:
		return -EINVAL;
	}
}

/* The core keeps a copy of the table, which it then reads again from ib_wq. */
void hwcnt_gids_changed(struct hwcnt_device *dev)
{
	struct ib_event event = { .element.port_num = HWCNT_PORT, .event = IB_EVENT_GID_CHANGE };

	/* Set first, so that a registration which hwcnt_get_ibdev() just misses will see it. */
	WRITE_ONCE(dev->gids_are_stale, true);
	event.device = hwcnt_get_ibdev(dev);
	if (!event.device)
		return;
	WRITE_ONCE(dev->gids_are_stale, false);
	ib_dispatch_event(&event);
	ib_device_put(event.device);
}

/* For a registration, which takes no event until some time after the core has made its copy. */
void hwcnt_gids_catch_up(struct hwcnt_device *dev)
{
	bool are_stale;

	spin_lock(&dev->link_lock);
	are_stale = READ_ONCE(dev->gids_are_stale);
	spin_unlock(&dev->link_lock);
	if (are_stale)
		hwcnt_gids_changed(dev);
}

static int hwcnt_switch_cm_gid(struct hwcnt_device *dev, bool offered)
{
	ASSERT_RTNL();
	if (list_empty(&dev->attached))
		return -ENODEV;
	if (!hwcnt_caller_privileges(dev, HWCNT_PRIV_ADMIN))
		return -EPERM;
	/* The CM knows only ports that have QP1. */
	if (offered && !dev->has_agent)
		return -EOPNOTSUPP;
	if (dev->offered_to_cm != offered) {
		WRITE_ONCE(dev->offered_to_cm, offered);
		hwcnt_gids_changed(dev);
	}
	return 0;
}

/* On behalf of the current task, whose next rdma_bind_addr() sees the change. Not under RTNL. */
int hwcnt_offer_to_cm(struct hwcnt_device *dev, bool offered)
{
	int err;

	rtnl_lock();
	err = hwcnt_switch_cm_gid(dev, offered);
	rtnl_unlock();
	if (!err)
		flush_workqueue(ib_wq);
	return err;
}

const struct ib_device_ops hwcnt_gid_ops = {
	.query_gid = hwcnt_query_gid,
};
