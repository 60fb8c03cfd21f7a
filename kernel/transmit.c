// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sends frames that start at the device. They pass its own egress hook like any other. */
#include <linux/if_vlan.h>

#include "driver.h"

unsigned int hwcnt_headroom(const struct net_device *netdev)
{
	return LL_RESERVED_SPACE(netdev) + NET_IP_ALIGN;
}

/* @size bytes at skb->data are for the caller to fill. */
struct sk_buff *hwcnt_alloc_frame(struct net_device *netdev, u32 size, gfp_t gfp)
{
	unsigned int headroom = hwcnt_headroom(netdev);
	struct sk_buff *skb =
		alloc_skb(headroom + size + netdev->needed_tailroom, gfp | __GFP_NOWARN);

	if (!skb)
		return NULL;
	skb_reserve(skb, headroom);
	skb_put(skb, size);
	skb->dev = netdev;
	return skb;
}

/* Consumes @skb, which holds at least an Ethernet header. Returns false if it was dropped. */
bool hwcnt_transmit(struct sk_buff *skb)
{
	int result, depth;

	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	skb->protocol = eth_hdr(skb)->h_proto;
	skb_probe_transport_header(skb);
	/* A qdisc that marks writes at the network header. */
	if (eth_type_vlan(skb->protocol) && vlan_get_protocol_and_depth(skb, skb->protocol, &depth))
		skb_set_network_header(skb, depth);
	result = dev_queue_xmit(skb);
	return !net_xmit_eval(result);
}
