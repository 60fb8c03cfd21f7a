// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The port, which mirrors the interface. Its state is copied under RTNL whenever it changes, so
 * that no query needs RTNL: the firmware asks while it holds a mutex that nests inside.
 */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include <hwcnt/rates.h>

#include "driver.h"

static bool hwcnt_agent = true;
module_param_named(agent, hwcnt_agent, bool, 0644);
MODULE_PARM_DESC(agent, "New devices answer performance MADs (default: yes)");

static u32 hwcnt_netdev_speed(struct net_device *netdev)
{
	struct ethtool_link_ksettings settings;

	if (!netif_running(netdev) || !netif_device_present(netdev) ||
	    __ethtool_get_link_ksettings(netdev, &settings))
		return 0;
	return settings.base.speed == (u32)SPEED_UNKNOWN ? 0 : settings.base.speed;
}

/* With a reference for ib_device_put(), or NULL unless the device is registered. */
struct ib_device *hwcnt_get_ibdev(struct hwcnt_device *dev)
{
	struct ib_device *ibdev = NULL;

	spin_lock(&dev->link_lock);
	if (dev->registration && ib_device_try_get(&dev->registration->ibdev))
		ibdev = &dev->registration->ibdev;
	spin_unlock(&dev->link_lock);
	return ibdev;
}

static void hwcnt_set_running(struct hwcnt_device *dev, bool running)
{
	struct ib_event event = {
		.element.port_num = HWCNT_PORT,
		.event = running ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR,
	};

	ASSERT_RTNL();
	if (dev->link.running == running)
		return;
	spin_lock(&dev->link_lock);
	dev->link.running = running;
	dev->link_downs += !running;
	spin_unlock(&dev->link_lock);

	event.device = hwcnt_get_ibdev(dev);
	if (!event.device)
		return;
	ib_dispatch_event(&event);
	ib_device_put(event.device);
}

/*
 * Not from a notifier: ethtool takes the interface's own lock, which some notifiers already hold,
 * and on a VLAN or a bond that of a lower interface. The port comes up only here, so that it is
 * never active at a speed that is out of date.
 */
void hwcnt_port_read_speed(struct hwcnt_device *dev)
{
	u32 mbps = hwcnt_netdev_speed(dev->netdev);

	spin_lock(&dev->link_lock);
	dev->link.speed_mbps = mbps;
	spin_unlock(&dev->link_lock);
	hwcnt_fw_set_speed(dev->fw, mbps);
	hwcnt_set_running(dev, dev->has_carrier);
}

static void hwcnt_speed_work(struct work_struct *work)
{
	struct hwcnt_device *dev = container_of(work, struct hwcnt_device, speed_work);

	rtnl_lock();
	if (!list_empty(&dev->attached))
		hwcnt_port_read_speed(dev);
	rtnl_unlock();
}

void hwcnt_port_init(struct hwcnt_device *dev)
{
	dev->has_agent = READ_ONCE(hwcnt_agent);
	INIT_WORK(&dev->speed_work, hwcnt_speed_work);
}

void hwcnt_port_refresh(struct hwcnt_device *dev)
{
	struct net_device *netdev = dev->netdev;
	bool had_carrier = dev->has_carrier;

	ASSERT_RTNL();
	spin_lock(&dev->link_lock);
	dev->link.mtu = netdev->mtu;
	dev->link.enabled = netif_running(netdev);
	memcpy(dev->link.mac, netdev->dev_addr, sizeof(dev->link.mac));
	spin_unlock(&dev->link_lock);

	dev->has_carrier = netif_running(netdev) && netif_carrier_ok(netdev);
	if (had_carrier && !dev->has_carrier) {
		/* A link that was up for less time than the work took has still flapped. */
		hwcnt_set_running(dev, true);
		hwcnt_set_running(dev, false);
	}
	queue_work(system_dfl_wq, &dev->speed_work);
}

int hwcnt_port_query_link(void *host, struct hwcnt_link *link)
{
	struct hwcnt_device *dev = host;

	spin_lock(&dev->link_lock);
	*link = dev->link;
	spin_unlock(&dev->link_lock);
	return 0;
}

/* The firmware is halted before the interface is unregistered, and then asks no more. */
int hwcnt_port_query_link_counts(void *host, u64 counts[HWCNT_LINK_COUNTS])
{
	struct hwcnt_device *dev = host;
	struct rtnl_link_stats64 stats;

	rcu_read_lock();
	dev_get_stats(dev->netdev, &stats);
	rcu_read_unlock();
	counts[HWCNT_LINK_RX_ERRORS] = stats.rx_errors;
	counts[HWCNT_LINK_RX_CRC_ERRORS] = stats.rx_crc_errors;
	counts[HWCNT_LINK_RX_OVERRUNS] = stats.rx_over_errors + stats.rx_missed_errors;
	counts[HWCNT_LINK_TX_DISCARDS] = stats.tx_dropped + stats.tx_errors;

	spin_lock(&dev->link_lock);
	counts[HWCNT_LINK_DOWNS] = dev->link_downs;
	spin_unlock(&dev->link_lock);
	return 0;
}

static int hwcnt_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	const struct hwcnt_rate *rate;
	struct hwcnt_link link;

	hwcnt_port_query_link(to_hwcnt_device(ibdev), &link);
	rate = hwcnt_find_rate(link.speed_mbps);

	attr->state = link.running ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	if (link.running)
		attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	else if (link.enabled)
		attr->phys_state = IB_PORT_PHYS_STATE_POLLING;
	else
		attr->phys_state = IB_PORT_PHYS_STATE_DISABLED;
	attr->gid_tbl_len = HWCNT_GIDS;
	attr->pkey_tbl_len = 1;
	attr->max_mtu = IB_MTU_4096;
	attr->active_mtu = ib_mtu_int_to_enum(link.mtu);
	attr->max_msg_sz = HWCNT_MAX_MESSAGE;
	attr->active_width = rate->width;
	attr->active_speed = rate->speed;
	return 0;
}

static int hwcnt_get_port_immutable(struct ib_device *ibdev, u32 port,
				    struct ib_port_immutable *immutable)
{
	immutable->core_cap_flags = RDMA_CORE_PORT_RAW_PACKET;
	/* perfquery needs QP0 and QP1, and sends no GRH, which a RoCE port would insist on. */
	if (to_hwcnt_device(ibdev)->has_agent) {
		immutable->core_cap_flags |=
			RDMA_CORE_CAP_IB_MAD | RDMA_CORE_CAP_IB_SMI | RDMA_CORE_CAP_IB_CM;
		immutable->max_mad_size = HWCNT_MAD_SIZE;
	}
	immutable->gid_tbl_len = HWCNT_GIDS;
	immutable->pkey_tbl_len = 1;
	return 0;
}

static enum rdma_link_layer hwcnt_get_link_layer(struct ib_device *ibdev, u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

/*
 * In place of ib_device_set_netdev(). The core gives an interface's port events, and answers for
 * it, with only one of the devices that are tied to it that way, and that must be the real card.
 */
static struct net_device *hwcnt_get_netdev(struct ib_device *ibdev, u32 port)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);

	if (READ_ONCE(dev->netdev_gone))
		return NULL;
	dev_hold(dev->netdev);
	return dev->netdev;
}

const struct ib_device_ops hwcnt_port_ops = {
	.get_link_layer = hwcnt_get_link_layer,
	.get_netdev = hwcnt_get_netdev,
	.get_port_immutable = hwcnt_get_port_immutable,
	.query_port = hwcnt_query_port,
};
