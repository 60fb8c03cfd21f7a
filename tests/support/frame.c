// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <assert.h>
#include <linux/if_ether.h>
#include <netinet/in.h>
#include <string.h>

#include "frame.h"

#define UNICAST_MAC 0x020000000002
#define MULTICAST_MAC 0x01005e000001
#define SOURCE_MAC 0x020000000001
#define IPV6_HEADER_LENGTH 40
#define HOP_LIMIT 64

/* Appends @value as a big-endian number of @size bytes. */
static void put(struct frame *frame, uint64_t value, size_t size)
{
	for (size_t i = size; i--; value >>= 8)
		frame->data[frame->length + i] = value;
	frame->length += size;
}

static void put_ethernet(struct frame *frame, const struct frame_desc *desc)
{
	put(frame, desc->multicast ? MULTICAST_MAC : UNICAST_MAC, ETH_ALEN);
	put(frame, SOURCE_MAC, ETH_ALEN);
	if (desc->vlan_tag) {
		put(frame, ETH_P_8021Q, 2);
		put(frame, desc->vlan_tag, 2);
	}
	put(frame, desc->ipv6 ? ETH_P_IPV6 : ETH_P_IP, 2);
}

static void put_ipv4(struct frame *frame, const struct frame_desc *desc, size_t length)
{
	put(frame, 0x45, 1); /* version and header length */
	put(frame, desc->tos, 1);
	put(frame, length, 2);
	put(frame, 0, 4); /* identification and fragment */
	put(frame, HOP_LIMIT, 1);
	put(frame, desc->tcp ? IPPROTO_TCP : IPPROTO_UDP, 1);
	put(frame, 0, 2); /* checksum */
	put(frame, desc->src_ip, 4);
	put(frame, desc->dst_ip, 4);
}

static void put_ipv6(struct frame *frame, const struct frame_desc *desc, size_t length)
{
	put(frame, 6U << 28 | (uint32_t)desc->tos << 20, 4);
	put(frame, length - IPV6_HEADER_LENGTH, 2);
	put(frame, desc->tcp ? IPPROTO_TCP : IPPROTO_UDP, 1);
	put(frame, HOP_LIMIT, 1);
	put(frame, desc->src_ip, sizeof(struct in6_addr));
	put(frame, desc->dst_ip, sizeof(struct in6_addr));
}

static void put_transport(struct frame *frame, const struct frame_desc *desc, size_t length)
{
	put(frame, desc->src_port, 2);
	put(frame, desc->dst_port, 2);
	if (desc->tcp) {
		put(frame, 0, 8); /* sequence numbers */
		put(frame, 0x5010, 2); /* header length and ACK */
		put(frame, 0, 6); /* window, checksum and urgent pointer */
	} else {
		put(frame, length, 2);
		put(frame, 0, 2); /* checksum */
	}
}

static void put_bth(struct frame *frame, const struct frame_desc *desc)
{
	put(frame, desc->bth.opcode, 1);
	put(frame, 0, 1); /* flags */
	put(frame, desc->bth.pkey, 2);
	put(frame, desc->bth.dest_qp, 4);
	put(frame, desc->bth.psn, 4);
}

void frame_build(struct frame *frame, const struct frame_desc *desc)
{
	size_t length = desc->length ? desc->length : FRAME_DEFAULT_LENGTH;

	memset(frame, 0, sizeof(*frame));
	put_ethernet(frame, desc);
	if (desc->ipv6)
		put_ipv6(frame, desc, length - frame->length);
	else
		put_ipv4(frame, desc, length - frame->length);
	put_transport(frame, desc, length - frame->length);
	put_bth(frame, desc);
	assert(frame->length <= length && length <= FRAME_MAX_LENGTH);
	for (size_t i = 0; i < 4; i++)
		put(frame, desc->bth.words[i], 4);
	frame->length = length;
}
