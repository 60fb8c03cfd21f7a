/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Turns a frame into a key. A header that is cut short or malformed is simply absent. */
#ifndef FW_PARSER_H
#define FW_PARSER_H

#include "packet.h"
#include "wire.h"

void fw_parse_any(const struct hwcnt_frame *frame, union hwcnt_frame_key *key,
		  struct hwcnt_layout *layout);

/* The enum hwcnt_header that follows IP, by its protocol, or 0. */
extern const u16 fw_transport_headers[256];

static inline bool fw_is_tunnel_port(u16 port)
{
	return port == FW_PORT_VXLAN || port == FW_PORT_GENEVE || port == FW_PORT_MPLS;
}

/* True for RoCE's port, for each tunnel's, and for a few others. It takes one test. */
static fw_inline bool fw_may_carry_more(u16 port)
{
	const u16 differing = (FW_PORT_ROCE ^ FW_PORT_VXLAN) | (FW_PORT_ROCE ^ FW_PORT_GENEVE) |
			      (FW_PORT_ROCE ^ FW_PORT_MPLS);

	return !((port ^ FW_PORT_ROCE) & ~differing);
}

#define FW_MAC_BITS ((1ull << 48) - 1)
#define FW_WORD(field) (offsetof(struct hwcnt_fields, field) / 8)
#define FW_BITS(field, value) ((u64)(value) << offsetof(struct hwcnt_fields, field) % 8 * 8)

/* A loop would become a string instruction, which is slow to start. */
static fw_inline void fw_clear_key_from(union hwcnt_frame_key *key, u32 first_word)
{
#pragma GCC unroll 32
	for (u32 i = first_word; i < HWCNT_FRAME_KEY_WORDS; i++)
		key->words[i] = 0;
}

/* The words of the key that most rules keep to: the destination MAC, the type and a 5-tuple. */
#define FW_COMMON_WORDS (1u << FW_WORD(dst_mac) | 1u << FW_WORD(ipv4_src) | 1u << FW_WORD(src_port))

/*
 * What follows is for the commonest frame: IPv4, with no tag in its bytes and no option. The key is
 * stored in whole words, since a load stalls on one that was stored in parts.
 */
#define FW_PLAIN_IP HWCNT_ETHERNET_SIZE
#define FW_PLAIN_PORTS (FW_PLAIN_IP + FW_IPV4_SIZE)
#define FW_PLAIN_BTH (FW_PLAIN_PORTS + FW_UDP_SIZE)
#define FW_PLAIN_SIZE (FW_PLAIN_BTH + FW_BTH_SIZE)

/* Fills FW_COMMON_WORDS, as if the frame were neither RoCE nor a tunnel. */
static fw_inline bool fw_parse_common(const struct hwcnt_frame *frame, union hwcnt_frame_key *key)
{
	const u64 headers = FW_BITS(headers, HWCNT_HDR_ETH | HWCNT_HDR_DST_MAC | HWCNT_HDR_SRC_MAC |
						     HWCNT_HDR_IPV4);
	const u8 *ip = frame->data + FW_PLAIN_IP;
	u32 ports, transport;
	u8 protocol;

	if (fw_unlikely(frame->framing != HWCNT_FRAMING_ETHERNET || frame->linear < FW_PLAIN_SIZE))
		return false;
	protocol = ip[9];
	transport = fw_transport_headers[protocol];
	if (fw_unlikely(fw_be32(ip - 2) >> 8 != (FW_ETHER_IPV4 << 8 | 0x45) ||
			fw_be16(ip + 2) < FW_PLAIN_SIZE - FW_PLAIN_IP ||
			fw_be16(ip + 6) & FW_IPV4_FRAGMENT_OFFSET || transport > HWCNT_HDR_UDP))
		return false;

	/* With no branch on the protocol, since that cannot be predicted. */
	ports = fw_be32(frame->data + FW_PLAIN_PORTS) & -(u32)(transport != 0);
	key->words[FW_WORD(dst_mac)] =
		(fw_le64(frame->data) & FW_MAC_BITS) | FW_BITS(ether_type, FW_ETHER_IPV4);
	key->words[FW_WORD(ipv4_src)] = fw_le64(ip + 12);
	key->words[FW_WORD(src_port)] = (ports >> 16 | ports << 16) |
					FW_BITS(ip_protocol, protocol) | FW_BITS(tos, ip[1]) |
					headers | FW_BITS(headers, transport) |
					FW_BITS(headers, HWCNT_HDR_VLAN) * frame->has_vlan;
	return true;
}

_Static_assert(FW_BITS(dst_port, 1) == 1 << 16, "fw_parse_common() swaps the ports");

/* Then fills the others, if the frame is TCP or UDP and no tunnel. */
static fw_inline bool fw_parse_remainder(const struct hwcnt_frame *frame,
					 union hwcnt_frame_key *key, struct hwcnt_layout *layout)
{
	const u8 *ip = frame->data + FW_PLAIN_IP, *bth = frame->data + FW_PLAIN_BTH;
	u16 dst_port = fw_be16(frame->data + FW_PLAIN_PORTS + 2);
	u64 *words = key->words;

	if (!fw_transport_headers[ip[9]] || fw_is_tunnel_port(dst_port))
		return false;

	fw_clear_key_from(key, FW_WORD(ipv6_src));
	if (dst_port == FW_PORT_ROCE && ip[9] == FW_IP_UDP) {
		words[FW_WORD(headers)] |= FW_BITS(headers, HWCNT_HDR_BTH);
		words[FW_WORD(dest_qp)] = FW_BITS(dest_qp, fw_be32(bth + 4) & 0xffffff) |
					  FW_BITS(pkey, fw_be16(bth + 2)) | FW_BITS(opcode, bth[0]);
	}
	words[FW_WORD(src_mac)] = (fw_le64(frame->data + 6) & FW_MAC_BITS) |
				  FW_BITS(vlan_tci, frame->has_vlan ? frame->vlan_tci : 0);
	words[FW_WORD(ttl)] =
		FW_BITS(ttl, ip[8]) |
		FW_BITS(ipv4_flags, (ip[6] & 0x40 ? HWCNT_IP_DONT_FRAGMENT : 0) |
					    (ip[6] & 0x20 ? HWCNT_IP_MORE_FRAGMENTS : 0));
	*layout = (struct hwcnt_layout){
		.network = FW_PLAIN_IP,
		.ip = FW_PLAIN_IP,
		.end = fw_min(frame->length, FW_PLAIN_IP + fw_be16(ip + 2)),
		.transport = FW_PLAIN_PORTS,
		.protocol = ip[9],
	};
	return true;
}

static fw_inline bool fw_parse_plain(const struct hwcnt_frame *frame, union hwcnt_frame_key *key,
				     struct hwcnt_layout *layout)
{
	return fw_parse_common(frame, key) && fw_parse_remainder(frame, key, layout);
}

static fw_inline void fw_parse(const struct hwcnt_frame *frame, union hwcnt_frame_key *key,
			       struct hwcnt_layout *layout)
{
	if (!fw_parse_plain(frame, key, layout))
		fw_parse_any(frame, key, layout);
}

/*
 * Unless the caller @needs_all, a plain frame that is not RoCE gets only FW_COMMON_WORDS of its
 * key, and no layout. Returns whether that is so.
 */
static fw_inline bool fw_packet_parse(struct fw_packet *packet, u32 lane,
				      const struct hwcnt_frame *frame, bool needs_all)
{
	bool is_plain = fw_parse_common(frame, &packet->key);

	packet->frame = frame;
	packet->lane = lane;
	if (fw_likely(is_plain && !needs_all && !fw_may_carry_more(packet->key.outer.dst_port)))
		return true;
	if (!is_plain || !fw_parse_remainder(frame, &packet->key, &packet->layout))
		fw_parse_any(frame, &packet->key, &packet->layout);
	return false;
}

#endif
