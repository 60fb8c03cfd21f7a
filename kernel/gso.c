// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Works out how a GSO or GRO buffer divides into frames. Offsets count from skb->data. A guest or
 * a packet socket may have written the metadata, so none of it is taken to lie within the buffer.
 */
#include <linux/sctp.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ipv6.h>

#include "gso.h"

/* Of the innermost transport header, or negative if there is none. */
static int hwcnt_transport_offset(const struct sk_buff *skb)
{
	struct flow_keys_basic keys;

	if (skb->ip_summed == CHECKSUM_PARTIAL)
		return skb_checksum_start_offset(skb);
	if (skb->encapsulation)
		return skb_inner_transport_offset(skb);
	if (skb_transport_header_was_set(skb) &&
	    skb_transport_offset(skb) > skb_network_offset(skb))
		return skb_transport_offset(skb);

	/* A card that merges frames itself need not say where their headers are. */
	if (skb_flow_dissect_flow_keys_basic(NULL, skb, &keys, NULL, 0, 0, 0, 0))
		return keys.control.thoff;
	return -1;
}

/* Where the headers that every segment repeats end, or negative if that is unknown. */
static int hwcnt_payload_offset(const struct sk_buff *skb)
{
	unsigned int type = skb_shinfo(skb)->gso_type;
	int offset = hwcnt_transport_offset(skb);

	if (offset < 0)
		return offset;

	if (type & (SKB_GSO_TCPV4 | SKB_GSO_TCPV6)) {
		struct tcphdr buffer;
		const struct tcphdr *tcp = skb_header_pointer(skb, offset, sizeof(buffer), &buffer);

		return tcp ? offset + __tcp_hdrlen(tcp) : -1;
	}
	if (type & SKB_GSO_UDP_L4)
		return offset + sizeof(struct udphdr);
	if (type & SKB_GSO_SCTP)
		return offset + sizeof(struct sctphdr);

	/* SKB_GSO_UDP makes IP fragments, to which the UDP header is payload. */
	return offset;
}

static u32 hwcnt_count_segments(const struct sk_buff *skb, u32 payload)
{
	const struct skb_shared_info *info = skb_shinfo(skb);
	const struct sk_buff *segment;
	u32 count = 0;

	if (info->gso_segs && !(info->gso_type & SKB_GSO_DODGY))
		return info->gso_segs;
	if (info->gso_size != GSO_BY_FRAGS)
		return DIV_ROUND_UP(payload, info->gso_size);

	skb_walk_frags(skb, segment)
		count++;
	return count;
}

/* A hop-by-hop header with only a jumbo payload option. */
struct hwcnt_jumbo_header {
	struct ipv6_opt_hdr header;
	u8 type;
	u8 size;
	__be32 payload_length;
};

/* On some kernels, BIG TCP keeps the buffer's length in a header that no segment carries. */
static bool hwcnt_has_jumbo_header(const struct sk_buff *skb)
{
	const struct {
		struct ipv6hdr ip;
		struct hwcnt_jumbo_header jumbo;
	} * packet;
	u8 buffer[sizeof(*packet)] __aligned(4);

	if (skb->protocol != htons(ETH_P_IPV6) || skb->len <= IPV6_MAXPLEN)
		return false;

	packet = skb_header_pointer(skb, skb_network_offset(skb), sizeof(buffer), buffer);
	return packet && !packet->ip.payload_len && packet->ip.nexthdr == NEXTHDR_HOP &&
	       !packet->jumbo.header.hdrlen && packet->jumbo.type == IPV6_TLV_JUMBO;
}

static int hwcnt_header_growth(const struct sk_buff *skb)
{
	if (hwcnt_has_jumbo_header(skb))
		return -(int)sizeof(struct hwcnt_jumbo_header);
	if (skb_shinfo(skb)->gso_type & SKB_GSO_UDP && skb->protocol == htons(ETH_P_IPV6))
		return sizeof(struct frag_hdr);
	return 0;
}

bool hwcnt_find_segments(const struct sk_buff *skb, struct hwcnt_segments *segments)
{
	int offset = hwcnt_payload_offset(skb);

	if (offset <= 0 || offset >= skb->len)
		return false;

	segments->payload = skb->len - offset;
	segments->count = hwcnt_count_segments(skb, segments->payload);
	segments->header_growth = hwcnt_header_growth(skb);
	return segments->count > 1;
}
