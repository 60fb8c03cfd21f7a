// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "icrc.h"
#include "parser.h"
#include "roce.h"
#include "route.h"

#define MAC_SIZE 6
#define FIRST_TYPE (HWCNT_ETHERNET_SIZE - 2)
#define MAPPED_IPV4 12
#define DONT_FRAGMENT 0x4000
#define FLOW_LABEL_BITS 0xfffff

/* Each of these returns its size. */
static u32 put_ethernet(u8 *frame, const struct hwcnt_route *route)
{
	u8 *type = frame + FIRST_TYPE;

	__builtin_memcpy(frame, route->dst_mac, MAC_SIZE);
	__builtin_memcpy(frame + MAC_SIZE, route->src_mac, MAC_SIZE);
	for (u32 i = 0; i < route->tag_count; i++, type += HWCNT_VLAN_SIZE) {
		fw_put_be(type, 2, route->tags[i].type);
		fw_put_be(type + 2, 2, route->tags[i].tci);
	}
	fw_put_be(type, 2, route->is_ipv6 ? FW_ETHER_IPV6 : FW_ETHER_IPV4);
	return type + 2 - frame;
}

static u32 put_ipv4(u8 *ip, const struct hwcnt_route *route, u32 datagram)
{
	u32 sum = 0;

	ip[0] = 0x45;
	ip[1] = route->traffic_class;
	fw_put_be(ip + 2, 2, FW_IPV4_SIZE + datagram);
	fw_put_be(ip + 4, 2, route->ip_id);
	fw_put_be(ip + 6, 2, DONT_FRAGMENT);
	ip[8] = route->hop_limit;
	ip[9] = FW_IP_UDP;
	fw_put_be(ip + 10, 2, 0);
	__builtin_memcpy(ip + 12, route->source.bytes + MAPPED_IPV4, 4);
	__builtin_memcpy(ip + 16, route->destination.bytes + MAPPED_IPV4, 4);
	for (u32 i = 0; i < FW_IPV4_SIZE; i += 2)
		sum += fw_be16(ip + i);
	sum = (sum & 0xffff) + (sum >> 16);
	fw_put_be(ip + 10, 2, ~(sum + (sum >> 16)));
	return FW_IPV4_SIZE;
}

static u32 put_ipv6(u8 *ip, const struct hwcnt_route *route, u32 datagram)
{
	fw_put_be(ip, 4,
		  6 << 28 | route->traffic_class << 20 | (route->flow_label & FLOW_LABEL_BITS));
	fw_put_be(ip + 4, 2, datagram);
	ip[6] = FW_IP_UDP;
	ip[7] = route->hop_limit;
	__builtin_memcpy(ip + 8, &route->source, sizeof(route->source));
	__builtin_memcpy(ip + 24, &route->destination, sizeof(route->destination));
	return FW_IPV6_SIZE;
}

/* RoCEv2 leaves the checksum 0, also over IPv6, since it has the ICRC. */
static u32 put_udp(u8 *udp, const struct hwcnt_route *route, u32 datagram)
{
	fw_put_be(udp, 2, route->source_port);
	fw_put_be(udp + 2, 2, FW_PORT_ROCE);
	fw_put_be(udp + 4, 2, datagram);
	fw_put_be(udp + 6, 2, 0);
	return FW_UDP_SIZE;
}

void hwcnt_packet_write(u8 *frame, const struct hwcnt_route *route,
			const struct hwcnt_headers *headers, u32 payload_size,
			struct hwcnt_packet_layout *layout)
{
	struct hwcnt_headers padded = *headers;
	u32 datagram, at;

	padded.pad_count = -payload_size & 3;
	datagram = FW_UDP_SIZE + hwcnt_opcodes[headers->opcode].headers + payload_size +
		   padded.pad_count + FW_ICRC_SIZE;
	at = layout->ip = put_ethernet(frame, route);
	if (route->is_ipv6)
		at += put_ipv6(frame + at, route, datagram);
	else
		at += put_ipv4(frame + at, route, datagram);
	layout->bth = at + put_udp(frame + at, route, datagram);
	layout->payload = layout->bth + hwcnt_headers_write(&padded, frame + layout->bth);
	layout->padding = layout->payload + payload_size;
	layout->icrc = layout->padding + padded.pad_count;
	layout->end = layout->icrc + FW_ICRC_SIZE;
}

void hwcnt_packet_pad(u8 *frame, const struct hwcnt_packet_layout *layout)
{
	__builtin_memset(frame + layout->padding, 0, layout->end - layout->padding);
}

void hwcnt_packet_put_icrc(u8 *frame, const struct hwcnt_packet_layout *layout)
{
	const struct hwcnt_frame whole = { .data = frame, .linear = layout->end };
	u32 icrc;

	if (fw_icrc(&whole, layout->ip, layout->bth, layout->icrc, &icrc))
		fw_put_be(frame + layout->icrc, FW_ICRC_SIZE, __builtin_bswap32(icrc));
}

static void add_tag(struct hwcnt_route *route, u16 type, u16 tci)
{
	route->tags[route->tag_count].type = type;
	route->tags[route->tag_count++].tci = tci;
}

bool fw_route_of(const struct fw_packet *packet, struct hwcnt_route *route)
{
	const struct hwcnt_frame *frame = packet->frame;
	u8 buffer[HWCNT_ETHERNET_SIZE + HWCNT_ROUTE_TAGS * HWCNT_VLAN_SIZE + 8];
	u32 ip = packet->layout.ip;
	const u8 *bytes;

	if (frame->framing != HWCNT_FRAMING_ETHERNET || ip != packet->layout.network ||
	    ip + frame->has_vlan * HWCNT_VLAN_SIZE + 8 > sizeof(buffer))
		return false;
	bytes = fw_frame_bytes(frame, 0, ip + 8, buffer);
	if (!bytes)
		return false;
	*route = (struct hwcnt_route){
		.is_ipv6 = !(packet->key.outer.headers & HWCNT_HDR_IPV4),
		.source = packet->roce.source,
		.destination = packet->roce.destination,
		.traffic_class = packet->roce.traffic_class,
		.hop_limit = packet->key.outer.ttl,
		.source_port = packet->roce.source_port,
	};
	__builtin_memcpy(route->dst_mac, bytes, MAC_SIZE);
	__builtin_memcpy(route->src_mac, bytes + MAC_SIZE, MAC_SIZE);
	if (frame->has_vlan)
		add_tag(route, frame->vlan_type, frame->vlan_tci);
	for (u32 at = FIRST_TYPE; at + HWCNT_VLAN_SIZE < ip; at += HWCNT_VLAN_SIZE)
		add_tag(route, fw_be16(bytes + at), fw_be16(bytes + at + 2));
	if (route->is_ipv6)
		route->flow_label = fw_be32(bytes + ip) & FLOW_LABEL_BITS;
	else
		route->ip_id = fw_be16(bytes + ip + 4);
	return true;
}

bool hwcnt_packet_read(const struct hwcnt_frame *frame, struct hwcnt_route *route,
		       struct hwcnt_headers *headers, struct hwcnt_packet_layout *layout)
{
	u8 buffer[HWCNT_MAX_HEADERS_SIZE];
	struct fw_packet packet;
	const u8 *bth;
	u32 size;

	fw_packet_parse(&packet, 0, frame, true);
	if (!fw_is_roce_v2(&packet.key.outer))
		return false;
	fw_roce_decode(&packet);
	if (!packet.roce.has_bth || packet.roce.kind == HWCNT_ROCE_MALFORMED ||
	    !fw_route_of(&packet, route))
		return false;
	size = hwcnt_opcodes[packet.roce.opcode].headers;
	bth = fw_frame_bytes(frame, packet.roce.bth, size, buffer);
	if (!bth || !hwcnt_headers_read(headers, bth, size) ||
	    size + headers->pad_count + FW_ICRC_SIZE > packet.roce.length)
		return false;
	layout->ip = packet.layout.ip;
	layout->bth = packet.roce.bth;
	layout->payload = layout->bth + size;
	layout->end = layout->bth + packet.roce.length;
	layout->icrc = layout->end - FW_ICRC_SIZE;
	layout->padding = layout->icrc - headers->pad_count;
	return true;
}
