// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What congestion control needs of the host: templates, fit interfaces, and changes to frames. */
#include <linux/if_macvlan.h>
#include <linux/if_vlan.h>
#include <linux/rtnetlink.h>
#include <net/dsfield.h>
#include <net/inet_ecn.h>
#include <net/sch_generic.h>

#include "driver.h"

struct hwcnt_template {
	struct kref kref;
	u32 mac_id;
	struct hwcnt_cc_template fw;
};

static struct net_device *hwcnt_physical_netdev(struct net_device *netdev)
{
	while (is_vlan_dev(netdev) || netif_is_macvlan(netdev))
		netdev = is_vlan_dev(netdev) ? vlan_dev_real_dev(netdev) :
					       macvlan_dev_real_dev(netdev);
	return netdev;
}

/* An interface's index would not do, since a VLAN and its parent may be in different namespaces. */
u32 hwcnt_assign_mac_id(struct net_device *netdev)
{
	static u32 last_id;
	struct hwcnt_device *other;

	ASSERT_RTNL();
	list_for_each_entry(other, &hwcnt_attached, attached)
		if (hwcnt_physical_netdev(other->netdev) == hwcnt_physical_netdev(netdev))
			return other->template->mac_id;
	return ++last_id;
}

static struct hwcnt_template *hwcnt_get_template(u32 mac_id)
{
	struct hwcnt_template *template;
	struct hwcnt_device *other;

	list_for_each_entry(other, &hwcnt_attached, attached) {
		if (other->template->mac_id == mac_id) {
			kref_get(&other->template->kref);
			return other->template;
		}
	}
	template = kmalloc(sizeof(*template), GFP_KERNEL);
	if (!template)
		return NULL;
	kref_init(&template->kref);
	template->mac_id = mac_id;
	hwcnt_fw_template_init(&template->fw);
	return template;
}

int hwcnt_select_template(struct hwcnt_device *dev)
{
	const struct hwcnt_fw_caller host = {};
	struct hwcnt_cmd_func_info info = {};
	int err;

	ASSERT_RTNL();
	err = hwcnt_fw_call(dev->fw, &host, HWCNT_OP_QUERY_FUNC_INFO, &info, sizeof(info));
	if (err)
		return err;
	dev->template = hwcnt_get_template(info.own_mac_id);
	if (!dev->template)
		return -ENOMEM;
	hwcnt_fw_select_template(dev->fw, &dev->template->fw);
	return 0;
}

static void hwcnt_free_template(struct kref *kref)
{
	kfree(container_of(kref, struct hwcnt_template, kref));
}

void hwcnt_put_template(struct hwcnt_device *dev)
{
	if (dev->template)
		kref_put(&dev->template->kref, hwcnt_free_template);
}

static bool hwcnt_has_qdisc(struct net_device *netdev, const char *kind)
{
	unsigned int i;

	for (i = 0; i < netdev->real_num_tx_queues; i++)
		if (strcmp(hwcnt_configured_qdisc(netdev_get_tx_queue(netdev, i))->ops->id, kind))
			return false;
	return true;
}

/* A VLAN or a bond has no queue of its own, and hands the departure time down. */
static bool hwcnt_can_pace(struct net_device *netdev)
{
	struct net_device *lower;
	struct list_head *iter;
	bool can = false;

	if (hwcnt_has_qdisc(netdev, "fq"))
		return true;
	netdev_for_each_lower_dev(netdev, lower, iter) {
		can = hwcnt_can_pace(lower);
		if (!can)
			break;
	}
	return can;
}

int hwcnt_admit_congestion(void *host, bool paces)
{
	struct hwcnt_device *dev = host, *other;

	ASSERT_RTNL();
	list_for_each_entry(other, &hwcnt_attached, attached)
		if (hwcnt_fw_controls_congestion(other->fw) &&
		    (netdev_has_upper_dev(other->netdev, dev->netdev) ||
		     netdev_has_upper_dev(dev->netdev, other->netdev)))
			return -EBUSY;
	if (paces && !hwcnt_can_pace(dev->netdev)) {
		netdev_info(dev->netdev, "hwcnt: pacing needs the fq qdisc\n");
		return -EOPNOTSUPP;
	}
	return 0;
}

/* If the buffer cannot be written, the frame still leaves. */
static void hwcnt_mark_ecn_capable(struct sk_buff *skb, u32 offset)
{
	void *header;

	if (skb_shared(skb) || skb_ensure_writable(skb, offset + sizeof(struct iphdr)))
		return;
	header = skb->data + offset;
	if (((struct iphdr *)header)->version == 4)
		ipv4_change_dsfield(header, (u8)~INET_ECN_MASK, INET_ECN_ECT_0);
	else
		ipv6_change_dsfield(header, (u8)~INET_ECN_MASK, INET_ECN_ECT_0);
}

static bool hwcnt_send_cnp(struct net_device *netdev, const struct hwcnt_treatment *treatment)
{
	struct sk_buff *skb = hwcnt_alloc_frame(netdev, treatment->cnp_size, GFP_ATOMIC);

	if (!skb)
		return false;
	memcpy(skb->data, treatment->cnp, treatment->cnp_size);
	skb->priority = treatment->cnp_priority;
	return hwcnt_transmit(skb);
}

/* With bottom halves off, once the firmware is done with @skb. */
void hwcnt_apply_treatment(struct hwcnt_fw *fw, struct sk_buff *skb,
			   const struct hwcnt_treatment *treatment)
{
	if (treatment->ecn_header)
		hwcnt_mark_ecn_capable(skb, treatment->ecn_header);
	if (treatment->departure_ns)
		skb_set_delivery_time(skb, treatment->departure_ns, SKB_CLOCK_MONOTONIC);
	if (treatment->cnp_size)
		hwcnt_fw_report_cnp(fw, smp_processor_id(), hwcnt_send_cnp(skb->dev, treatment));
}
