// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "parser.h"

#define NO_PAYLOAD 0

#define IPV6_FRAGMENT_OFFSET 0xfff8
#define MPLS_BOTTOM_OF_STACK 0x100

#define GRE_CHECKSUM 0x8000
#define GRE_ROUTING 0x4000
#define GRE_KEY 0x2000
#define GRE_SEQUENCE 0x1000
#define GRE_VERSION 0x0007

const u16 fw_transport_headers[256] = {
	[FW_IP_TCP] = HWCNT_HDR_TCP,
	[FW_IP_UDP] = HWCNT_HDR_UDP,
	[FW_IP_ESP] = HWCNT_HDR_ESP,
	[FW_IP_GRE] = HWCNT_HDR_GRE,
};

struct cursor {
	const struct hwcnt_frame *frame;
	u32 offset;
	u32 end; /* of what was captured, or of the innermost packet so far if that is sooner */
	bool is_outer;
	u8 *buffer;
	struct hwcnt_layout *layout;
};

/* Returns the next @size bytes, or NULL. They last until the next call. */
static fw_inline const u8 *peek(const struct cursor *at, u32 size)
{
	u64 end = (u64)at->offset + size;

	if (fw_unlikely(end > at->end))
		return NULL;
	if (fw_likely(end <= at->frame->linear))
		return at->frame->data + at->offset;
	return at->frame->read(at->frame, at->offset, size, at->buffer);
}

static fw_inline const u8 *take(struct cursor *at, u32 size)
{
	const u8 *bytes = peek(at, size);

	at->offset += size;
	return bytes;
}

/* Keeps Ethernet's padding from being read as a header. Packets over 64 KiB state a length of 0. */
static fw_inline void limit(struct cursor *at, u32 length)
{
	if (fw_likely(length)) {
		at->end = fw_min(at->end, (u64)at->offset + length);
		if (at->is_outer)
			at->layout->end = fw_min(at->layout->end, (u64)at->offset + length);
	}
}

static fw_inline u16 parse_ethernet(struct cursor *at, struct hwcnt_fields *key)
{
	const u8 *header = take(at, HWCNT_ETHERNET_SIZE);

	if (!header)
		return NO_PAYLOAD;
	__builtin_memcpy(key->dst_mac, header, sizeof(key->dst_mac));
	__builtin_memcpy(key->src_mac, header + 6, sizeof(key->src_mac));
	key->headers |= HWCNT_HDR_ETH | HWCNT_HDR_DST_MAC | HWCNT_HDR_SRC_MAC;
	return fw_be16(header + 12);
}

static fw_inline u16 parse_tags(struct cursor *at, struct hwcnt_fields *key, u16 type)
{
	while (type == FW_ETHER_VLAN || type == FW_ETHER_SERVICE_VLAN ||
	       type == FW_ETHER_LEGACY_QINQ) {
		const u8 *tag = take(at, HWCNT_VLAN_SIZE);

		if (!tag)
			break;
		if (!(key->headers & HWCNT_HDR_VLAN))
			key->vlan_tci = fw_be16(tag);
		key->headers |= HWCNT_HDR_VLAN;
		type = fw_be16(tag + 2);
	}
	key->ether_type = type;
	return type;
}

static bool is_mpls(u16 type)
{
	return type == FW_ETHER_MPLS || type == FW_ETHER_MPLS_MULTICAST;
}

/* MPLS does not name its payload, so IP is told by its version. */
static fw_inline u16 parse_mpls(struct cursor *at, struct hwcnt_fields *key, u16 header, u32 *first)
{
	const u8 *bytes = take(at, FW_MPLS_SIZE);

	if (!bytes)
		return NO_PAYLOAD;
	key->headers |= header;
	*first = fw_be32(bytes);
	while (bytes && !(fw_be32(bytes) & MPLS_BOTTOM_OF_STACK))
		bytes = take(at, FW_MPLS_SIZE);

	bytes = peek(at, 1);
	if (bytes && *bytes >> 4 == 4)
		return FW_ETHER_IPV4;
	return bytes && *bytes >> 4 == 6 ? FW_ETHER_IPV6 : NO_PAYLOAD;
}

/* Each IP parser returns whether a transport header follows. */
static fw_inline bool parse_ipv4(struct cursor *at, struct hwcnt_fields *key)
{
	const u8 *header = peek(at, FW_IPV4_SIZE);
	u32 size;

	if (!header || header[0] >> 4 != 4)
		return false;
	size = (header[0] & 0xf) * 4;
	if (size < FW_IPV4_SIZE)
		return false;
	key->headers |= HWCNT_HDR_IPV4;
	key->tos = header[1];
	key->ipv4_flags = (header[6] & 0x40 ? HWCNT_IP_DONT_FRAGMENT : 0) |
			  (header[6] & 0x20 ? HWCNT_IP_MORE_FRAGMENTS : 0);
	key->ttl = header[8];
	key->ip_protocol = header[9];
	__builtin_memcpy(key->ipv4_src, header + 12, sizeof(key->ipv4_src));
	__builtin_memcpy(key->ipv4_dst, header + 16, sizeof(key->ipv4_dst));
	limit(at, fw_be16(header + 2));
	at->offset += size;
	return !(fw_be16(header + 6) & FW_IPV4_FRAGMENT_OFFSET);
}

static bool is_ipv6_extension(u8 protocol)
{
	return protocol == FW_IP_HOP_OPTIONS || protocol == FW_IP_ROUTING ||
	       protocol == FW_IP_FRAGMENT || protocol == FW_IP_AUTHENTICATION ||
	       protocol == FW_IP_DESTINATION_OPTIONS;
}

static fw_inline bool parse_ipv6(struct cursor *at, struct hwcnt_fields *key)
{
	const u8 *header = take(at, FW_IPV6_SIZE);

	if (!header || header[0] >> 4 != 6)
		return false;
	key->headers |= HWCNT_HDR_IPV6;
	key->tos = fw_be32(header) >> 20;
	key->flow_label = fw_be32(header) & 0xfffff;
	key->ip_protocol = header[6];
	key->ttl = header[7];
	__builtin_memcpy(key->ipv6_src, header + 8, sizeof(key->ipv6_src));
	__builtin_memcpy(key->ipv6_dst, header + 24, sizeof(key->ipv6_dst));
	limit(at, fw_be16(header + 4));

	/* Only the frame's length bounds this: a limit would let a sender slip past a DROP rule. */
	while (is_ipv6_extension(key->ip_protocol)) {
		u8 extension = key->ip_protocol;

		header = take(at, 8);
		if (!header)
			return false;
		key->ip_protocol = header[0];
		if (extension != FW_IP_FRAGMENT)
			at->offset += header[1] * (extension == FW_IP_AUTHENTICATION ? 4 : 8);
		else if (fw_be16(header + 2) & IPV6_FRAGMENT_OFFSET)
			return false;
	}
	return true;
}

static fw_inline void parse_bth(struct cursor *at, struct hwcnt_fields *key, u16 version)
{
	const u8 *header = peek(at, FW_BTH_SIZE);

	if (!header)
		return;
	key->headers |= HWCNT_HDR_BTH | version;
	key->opcode = header[0];
	key->pkey = fw_be16(header + 2);
	key->dest_qp = fw_be32(header + 4) & 0xffffff;
}

static fw_inline void parse_roce_v1(struct cursor *at, struct hwcnt_fields *key)
{
	const u8 *header = take(at, FW_GRH_SIZE);

	if (!header)
		return;
	key->tos = fw_be32(header) >> 20;
	parse_bth(at, key, HWCNT_HDR_ROCE_V1);
}

static fw_inline bool parse_ports(struct cursor *at, struct hwcnt_fields *key, u16 header)
{
	const u8 *ports = peek(at, 4);

	if (!ports)
		return false;
	key->headers |= header;
	key->src_port = fw_be16(ports);
	key->dst_port = fw_be16(ports + 2);
	at->layout->transport = at->offset;
	at->layout->protocol = key->ip_protocol;
	return true;
}

/* Returns whether the cursor is at the payload of IP or of UDP, which may be a tunnel. */
static fw_inline bool parse_transport(struct cursor *at, struct hwcnt_fields *key)
{
	const u8 *header;

	switch (key->ip_protocol) {
	case FW_IP_UDP:
		if (!parse_ports(at, key, HWCNT_HDR_UDP))
			return false;
		at->offset += FW_UDP_SIZE;
		if (key->dst_port != FW_PORT_ROCE)
			return true;
		parse_bth(at, key, 0);
		return false;
	case FW_IP_TCP:
		parse_ports(at, key, HWCNT_HDR_TCP);
		return false;
	case FW_IP_ESP:
		header = peek(at, 8);
		if (header) {
			key->headers |= HWCNT_HDR_ESP;
			key->esp_spi = fw_be32(header);
			key->esp_seq = fw_be32(header + 4);
		}
		return false;
	default:
		return true;
	}
}

static fw_inline bool parse_network(struct cursor *at, struct hwcnt_fields *key, u16 type)
{
	if (is_mpls(type))
		type = parse_mpls(at, key, HWCNT_HDR_MPLS, &key->mpls);
	if (at->is_outer)
		at->layout->ip = at->offset;
	if (type == FW_ETHER_ROCE)
		parse_roce_v1(at, key);
	if (type == FW_ETHER_IPV4 ? parse_ipv4(at, key) :
				    type == FW_ETHER_IPV6 && parse_ipv6(at, key))
		return parse_transport(at, key);
	return false;
}

/* Each tunnel's parser returns the EtherType of what the tunnel carries. */
static u16 parse_erspan_iii(struct cursor *at)
{
	const u8 *header = take(at, 12);

	if (!header)
		return NO_PAYLOAD;
	if (header[11] & 1)
		at->offset += 8; /* the platform's subheader */
	return FW_ETHER_BRIDGED;
}

static u16 parse_gre(struct cursor *at, struct hwcnt_fields *key)
{
	const u8 *bytes = take(at, 4);
	u16 flags;

	if (!bytes)
		return NO_PAYLOAD;
	key->headers |= HWCNT_HDR_GRE;
	key->gre_flags = flags = fw_be16(bytes);
	key->gre_protocol = fw_be16(bytes + 2);
	if (flags & (GRE_CHECKSUM | GRE_ROUTING))
		at->offset += 4;
	if (flags & GRE_KEY) {
		bytes = take(at, 4);
		if (!bytes)
			return NO_PAYLOAD;
		key->headers |= HWCNT_HDR_GRE_KEY;
		key->tunnel_id = fw_be32(bytes);
	}
	if (flags & GRE_SEQUENCE)
		at->offset += 4;
	if (flags & (GRE_ROUTING | GRE_VERSION))
		return NO_PAYLOAD;

	if (key->gre_protocol == FW_ETHER_ERSPAN_III)
		return parse_erspan_iii(at);
	if (key->gre_protocol != FW_ETHER_ERSPAN)
		return key->gre_protocol;
	/* Type I has neither a sequence number nor a header of its own. */
	if (flags & GRE_SEQUENCE)
		at->offset += 8;
	return FW_ETHER_BRIDGED;
}

static u16 parse_udp_tunnel(struct cursor *at, struct hwcnt_fields *key)
{
	const u8 *header;

	if (key->dst_port == FW_PORT_MPLS)
		return FW_ETHER_MPLS;
	header = take(at, 8);
	if (!header)
		return NO_PAYLOAD;
	if (key->dst_port == FW_PORT_GENEVE) {
		at->offset += (header[0] & 0x3f) * 4;
		return fw_be16(header + 2);
	}
	key->headers |= HWCNT_HDR_VXLAN;
	key->tunnel_id = fw_be32(header + 4) >> 8;
	return FW_ETHER_BRIDGED;
}

static fw_inline bool is_tunnel(const struct hwcnt_fields *key)
{
	if (key->ip_protocol == FW_IP_UDP)
		return fw_is_tunnel_port(key->dst_port);
	return key->ip_protocol == FW_IP_GRE || key->ip_protocol == FW_IP_IPV4 ||
	       key->ip_protocol == FW_IP_IPV6;
}

/* Takes the cursor by value, so that the caller's can stay in registers. */
static void parse_tunnel(struct cursor at, union hwcnt_frame_key *key)
{
	struct hwcnt_fields *outer = &key->outer, *inner = &key->inner;
	u16 type;

	at.is_outer = false;
	if (outer->ip_protocol == FW_IP_UDP)
		type = parse_udp_tunnel(&at, outer);
	else if (outer->ip_protocol == FW_IP_GRE)
		type = parse_gre(&at, outer);
	else
		type = outer->ip_protocol == FW_IP_IPV4 ? FW_ETHER_IPV4 : FW_ETHER_IPV6;

	if (is_mpls(type))
		type = parse_mpls(&at, outer, HWCNT_HDR_TUNNEL_MPLS, &outer->tunnel_mpls);
	else if (type == FW_ETHER_BRIDGED)
		type = parse_tags(&at, inner, parse_ethernet(&at, inner));
	parse_network(&at, inner, type);
}

void fw_parse_any(const struct hwcnt_frame *frame, union hwcnt_frame_key *key,
		  struct hwcnt_layout *layout)
{
	u8 buffer[FW_IPV6_SIZE];
	struct cursor at = { .frame = frame,
			     .end = frame->captured,
			     .is_outer = true,
			     .buffer = buffer,
			     .layout = layout };
	struct hwcnt_fields *outer = &key->outer;
	u16 type = frame->ether_type;

	fw_clear_key_from(key, 0);
	outer->headers = HWCNT_HDR_ETH;
	if (fw_likely(frame->framing == HWCNT_FRAMING_ETHERNET)) {
		type = parse_ethernet(&at, outer);
	} else if (frame->src_mac) {
		__builtin_memcpy(outer->src_mac, frame->src_mac, sizeof(outer->src_mac));
		outer->headers |= HWCNT_HDR_SRC_MAC;
	}
	if (frame->has_vlan) {
		outer->vlan_tci = frame->vlan_tci;
		outer->headers |= HWCNT_HDR_VLAN;
	}
	type = parse_tags(&at, outer, type);
	*layout = (struct hwcnt_layout){ .network = at.offset, .end = frame->length };
	if (parse_network(&at, outer, type) && is_tunnel(outer))
		parse_tunnel(at, key);
}

void hwcnt_fw_locate(const struct hwcnt_frame *frame, struct hwcnt_layout *layout)
{
	union hwcnt_frame_key key;

	fw_parse(frame, &key, layout);
}

bool hwcnt_fw_matches(const struct hwcnt_frame *frame, const union hwcnt_frame_key *value,
		      const union hwcnt_frame_key *mask)
{
	struct hwcnt_layout layout;
	union hwcnt_frame_key key;
	u64 difference = 0;

	fw_parse(frame, &key, &layout);
	for (u32 i = 0; i < HWCNT_FRAME_KEY_WORDS; i++)
		difference |= (key.words[i] ^ value->words[i]) & mask->words[i];
	return !difference;
}
