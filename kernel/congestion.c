// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What congestion control needs of the host: templates, and changes and delays to frames. */
#include <linux/if_macvlan.h>
#include <linux/if_vlan.h>
#include <linux/netfilter_netdev.h>
#include <linux/rtnetlink.h>
#include <net/dsfield.h>
#include <net/dst.h>
#include <net/inet_ecn.h>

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

int hwcnt_admit_congestion(void *host)
{
	struct hwcnt_device *dev = host, *other;

	ASSERT_RTNL();
	list_for_each_entry(other, &hwcnt_attached, attached)
		if (hwcnt_fw_controls_congestion(other->fw) &&
		    (netdev_has_upper_dev(other->netdev, dev->netdev) ||
		     netdev_has_upper_dev(dev->netdev, other->netdev)))
			return -EBUSY;
	return 0;
}

/* Whether making @upper the upper device of @lower would have frames paced twice. */
bool hwcnt_would_stack_congestion(struct net_device *lower, struct net_device *upper)
{
	bool below = false, above = false;
	struct hwcnt_device *dev;

	ASSERT_RTNL();
	list_for_each_entry(dev, &hwcnt_attached, attached) {
		if (!hwcnt_fw_controls_congestion(dev->fw))
			continue;
		below |= dev->netdev == lower || netdev_has_upper_dev(dev->netdev, lower);
		above |= dev->netdev == upper || netdev_has_upper_dev(upper, dev->netdev);
	}
	return below && above;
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

static bool hwcnt_hold_frame(struct hwcnt_fw *fw, struct sk_buff *skb,
			     const struct hwcnt_treatment *treatment)
{
	struct net_device *netdev = skb->dev;

	BUILD_BUG_ON(sizeof(struct hwcnt_held) > sizeof(skb->cb));
	if (skb_shared(skb))
		return false;
	/* It leaves the RCU section that has kept its route and its interface alive. */
	skb_dst_force(skb);
	dev_hold(netdev);
	if (hwcnt_fw_hold(fw, treatment, (struct hwcnt_held *)skb->cb, skb->truesize))
		return true;
	dev_put(netdev);
	return false;
}

/* Ours is the last of the egress hooks, so the frame goes on with tc and the qdisc. */
void hwcnt_release_frame(struct hwcnt_held *held)
{
	struct sk_buff *skb = container_of((void *)held, struct sk_buff, cb);
	struct net_device *netdev = skb->dev;

	memset(skb->cb, 0, sizeof(skb->cb));
	nf_skip_egress(skb, true);
	dev_queue_xmit(skb);
	dev_put(netdev);
}

/* With bottom halves off, once the firmware has processed @skb. Returns true if it took @skb. */
bool hwcnt_apply_treatment(struct hwcnt_fw *fw, struct sk_buff *skb,
			   const struct hwcnt_treatment *treatment)
{
	if (treatment->cnp_size)
		hwcnt_fw_report_cnp(fw, smp_processor_id(), hwcnt_send_cnp(skb->dev, treatment));
	if (treatment->ecn_header)
		hwcnt_mark_ecn_capable(skb, treatment->ecn_header);
	return treatment->flow && hwcnt_hold_frame(fw, skb, treatment);
}
