// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Does what a card does to a buffer: cuts it into segments, and completes their checksums. */
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>
#include <sys/param.h>

#include "hwcnt_capture.h"
#include "segments.h"

/* Headers before Linux 6.2 lack it. */
#define GSO_UDP_L4 5
#define TCP_CWR 0x80

struct packet {
	struct hwcnt_frame frame; /* first, for as_on_wire() */
	u8 *room;
	/* The field at @checksum holds the sum of the pseudo-header, and covers from @transport. */
	u32 transport;
	u32 checksum;
	bool is_udp;
	bool is_complete;
};

struct merged {
	const struct hwcnt_frame *frame;
	struct hwcnt_layout layout;
	u32 headers;
	u32 segment_size;
	bool is_ipv4;
	bool is_tunnelled;
};

static u32 get16(const u8 *field)
{
	return field[0] << 8 | field[1];
}

static void put16(u8 *field, u32 value)
{
	field[0] = value >> 8;
	field[1] = value;
}

static u16 add_words(u64 sum, const u8 *bytes, u32 size)
{
	for (u32 i = 0; i + 1 < size; i += 2)
		sum += get16(bytes + i);
	if (size % 2)
		sum += bytes[size - 1] << 8;
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

/* The firmware calls this only for a packet that a QP gets. */
static const struct hwcnt_frame *complete_checksum(const struct hwcnt_frame *frame, u32 index)
{
	struct packet *packet = (struct packet *)frame;
	u16 checksum;

	if (packet->is_complete)
		return frame;
	if (frame->data != packet->room)
		packet->frame.data = memcpy(packet->room, frame->data, frame->length);
	checksum =
		~add_words(0, packet->room + packet->transport, frame->length - packet->transport);
	/* To UDP, 0 means that there is none. */
	put16(packet->room + packet->checksum, !checksum && packet->is_udp ? 0xffff : checksum);
	packet->is_complete = true;
	return frame;
}

/* Returns false unless @frame is TCP or UDP, with its headers captured and a payload. */
static bool describe_merged(struct merged *merged, const struct hwcnt_frame *frame,
			    const struct virtio_net_hdr *offloads)
{
	u8 type = offloads->gso_type & ~VIRTIO_NET_HDR_GSO_ECN;
	struct hwcnt_layout *layout = &merged->layout;
	const u8 *ip;

	if (type == VIRTIO_NET_HDR_GSO_NONE || !offloads->gso_size)
		return false;
	hwcnt_fw_locate(frame, layout);
	/* The parser knows fewer tunnels than the kernel, and looks into a datagram's payload. */
	if (offloads->flags & VIRTIO_NET_HDR_F_NEEDS_CSUM)
		layout->transport = offloads->csum_start;
	layout->protocol = type == GSO_UDP_L4 ? IPPROTO_UDP : IPPROTO_TCP;
	if (!layout->ip || layout->transport < layout->ip + sizeof(struct iphdr))
		return false;
	if (layout->protocol == IPPROTO_UDP)
		merged->headers = layout->transport + sizeof(struct udphdr);
	else if (layout->transport + sizeof(struct tcphdr) <= frame->captured)
		merged->headers =
			layout->transport + 4 * (frame->data[layout->transport + 12] >> 4);
	else
		return false;

	ip = frame->data + layout->ip;
	merged->frame = frame;
	merged->segment_size = offloads->gso_size;
	merged->is_ipv4 = ip[0] >> 4 == 4;
	merged->is_tunnelled = layout->transport - layout->ip !=
			       (merged->is_ipv4 ? 4u * (ip[0] & 0xf) : sizeof(struct ip6_hdr));
	return merged->headers <= frame->captured && merged->headers < frame->length &&
	       merged->headers + merged->segment_size <= SEGMENT_MAX_SIZE;
}

/* Returns the sum of the addresses. */
static u16 write_ip(const struct merged *merged, u8 *frame, u32 length, u32 index)
{
	u8 *ip = frame + merged->layout.ip;
	u8 *id = ip + offsetof(struct iphdr, id), *checksum = ip + offsetof(struct iphdr, check);

	length -= merged->layout.ip;
	if (!merged->is_ipv4) {
		put16(ip + offsetof(struct ip6_hdr, ip6_plen), length - sizeof(struct ip6_hdr));
		return add_words(0, ip + offsetof(struct ip6_hdr, ip6_src),
				 2 * sizeof(struct in6_addr));
	}
	put16(ip + offsetof(struct iphdr, tot_len), length);
	put16(id, get16(id) + index);
	put16(checksum, 0);
	put16(checksum, ~add_words(0, ip, merged->layout.transport - merged->layout.ip));
	return add_words(0, ip + offsetof(struct iphdr, saddr), 2 * sizeof(struct in_addr));
}

static void write_tcp(u8 *tcp, u32 offset, bool is_last)
{
	u8 *sequence = tcp + offsetof(struct tcphdr, th_seq);
	u8 *flags = tcp + offsetof(struct tcphdr, th_flags);
	u32 number = (get16(sequence) << 16 | get16(sequence + 2)) + offset;

	put16(sequence, number >> 16);
	put16(sequence + 2, number);
	if (offset)
		*flags &= ~TCP_CWR;
	if (!is_last)
		*flags &= ~(TH_FIN | TH_PUSH);
}

static void write_headers(const struct merged *merged, struct packet *packet, u32 offset)
{
	u32 length = packet->frame.length, size = length - merged->layout.transport;
	u16 addresses = write_ip(merged, packet->room, length, offset / merged->segment_size);
	u8 *transport = packet->room + merged->layout.transport;

	packet->transport = merged->layout.transport;
	packet->is_udp = merged->layout.protocol == IPPROTO_UDP;
	if (packet->is_udp) {
		packet->checksum = packet->transport + offsetof(struct udphdr, check);
		put16(transport + offsetof(struct udphdr, len), size);
		packet->is_complete = !get16(packet->room + packet->checksum);
	} else {
		packet->checksum = packet->transport + offsetof(struct tcphdr, check);
		write_tcp(transport, offset, offset + length == merged->frame->length);
	}
	if (!packet->is_complete)
		put16(packet->room + packet->checksum,
		      add_words(addresses + merged->layout.protocol + size, NULL, 0));
}

/* @offset is in the buffer's payload. */
static void build_segment(const struct merged *merged, u32 offset, struct packet *packet)
{
	const struct hwcnt_frame *buffer = merged->frame;
	struct hwcnt_frame *frame = &packet->frame;
	u32 start = merged->headers + offset;
	u32 size = MIN(merged->segment_size, buffer->length - start);
	u32 captured = start < buffer->captured ? MIN(size, buffer->captured - start) : 0;

	memcpy(packet->room, buffer->data, merged->headers);
	if (captured)
		memcpy(packet->room + merged->headers, buffer->data + start, captured);
	frame->data = packet->room;
	frame->length = merged->headers + size;
	frame->linear = frame->captured = merged->headers + captured;
	frame->bytes = frame->length + (frame->has_vlan ? HWCNT_VLAN_SIZE : 0);
	frame->is_segment = merged->is_tunnelled;
	frame->as_on_wire = capture_withhold;
	if (merged->is_tunnelled)
		return;
	write_headers(merged, packet, offset);
	if (captured == size)
		frame->as_on_wire = complete_checksum;
}

/* SCTP asks for its CRC in the same way, at another offset. */
static void leave_checksum(struct packet *packet, const struct virtio_net_hdr *offloads)
{
	struct hwcnt_frame *frame = &packet->frame;

	packet->transport = offloads->csum_start;
	packet->checksum = offloads->csum_start + offloads->csum_offset;
	packet->is_udp = offloads->csum_offset == offsetof(struct udphdr, check);
	if ((packet->is_udp || offloads->csum_offset == offsetof(struct tcphdr, check)) &&
	    packet->checksum + sizeof(u16) <= frame->length && frame->length <= SEGMENT_MAX_SIZE &&
	    frame->captured == frame->length)
		frame->as_on_wire = complete_checksum;
}

void segments_take(const struct hwcnt_frame *buffer, const struct virtio_net_hdr *offloads,
		   u8 *room, void (*take)(void *argument, struct hwcnt_frame *frame),
		   void *argument)
{
	struct packet packet = { .frame = *buffer, .room = room };
	struct merged merged;

	if (!describe_merged(&merged, buffer, offloads)) {
		if (offloads->flags & VIRTIO_NET_HDR_F_NEEDS_CSUM)
			leave_checksum(&packet, offloads);
		take(argument, &packet.frame);
		return;
	}
	for (u32 at = 0; at < buffer->length - merged.headers; at += merged.segment_size) {
		build_segment(&merged, at, &packet);
		take(argument, &packet.frame);
		packet.is_complete = false;
	}
}
