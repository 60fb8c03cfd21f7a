// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Takes off what a recorder put before a frame. */
#include <arpa/inet.h>
#include <net/ethernet.h>
#include <string.h>
#include <sys/param.h>

#include <pcap/sll.h>

#include "hwcnt_capture.h"

#define LRH_SIZE 8

bool capture_knows_link_type(int link_type)
{
	return link_type == DLT_EN10MB || link_type == DLT_LINUX_SLL ||
	       link_type == DLT_LINUX_SLL2 || link_type == DLT_RAW || link_type == DLT_IPV4 ||
	       link_type == DLT_IPV6 || link_type == DLT_INFINIBAND;
}

/* Takes off a header that was not on the wire. Returns false if it was not captured whole. */
static bool pull(struct hwcnt_frame *frame, void *header, u32 size)
{
	bool whole = frame->captured >= size;

	if (whole) {
		memcpy(header, frame->data, size);
		frame->data += size;
	}
	frame->captured -= MIN(frame->captured, size);
	frame->length -= MIN(frame->length, size);
	return whole;
}

static void describe_cooked(struct hwcnt_frame *frame)
{
	const u8 *start = frame->data;
	struct sll_header header;

	if (!pull(frame, &header, sizeof(header)))
		return;
	frame->ether_type = ntohs(header.sll_protocol);
	if (ntohs(header.sll_halen) == ETH_ALEN)
		frame->src_mac = start + offsetof(struct sll_header, sll_addr);
}

static void describe_cooked_v2(struct hwcnt_frame *frame)
{
	const u8 *start = frame->data;
	struct sll2_header header;

	if (!pull(frame, &header, sizeof(header)))
		return;
	frame->ether_type = ntohs(header.sll2_protocol);
	if (header.sll2_halen == ETH_ALEN)
		frame->src_mac = start + offsetof(struct sll2_header, sll2_addr);
}

static void describe_infiniband(struct hwcnt_frame *frame)
{
	frame->framing = HWCNT_FRAMING_INFINIBAND;
	frame->linear = frame->captured;
	frame->bytes = frame->length;
	/* Recorders differ on the link's own CRC, which the packet's length leaves out. */
	if (frame->captured >= LRH_SIZE)
		frame->bytes =
			MIN(frame->length, 4u * ((frame->data[4] & 7) << 8 | frame->data[5]));
}

const struct hwcnt_frame *capture_withhold(const struct hwcnt_frame *frame, u32 index)
{
	return NULL;
}

u64 capture_vantage(const struct capture_record *record)
{
	u64 cooked = 0;

	/* The interface or its kind, and whether the frame came or went. */
	if (record->link_type == DLT_LINUX_SLL && record->captured >= SLL_HDR_LEN)
		memcpy(&cooked, record->data, offsetof(struct sll_header, sll_halen));
	else if (record->link_type == DLT_LINUX_SLL2 && record->captured >= SLL2_HDR_LEN)
		memcpy(&cooked, record->data + offsetof(struct sll2_header, sll2_if_index), 8);
	return cooked * 0x9e3779b97f4a7c15ull + record->interface;
}

void capture_frame(struct hwcnt_frame *frame, const struct capture_record *record)
{
	/* A compound literal would be cleared by a string instruction, which is slow to start. */
	static const struct hwcnt_frame blank = { .packets = 1, .direction = HWCNT_RX };
	const int link_type = record->link_type;
	const u8 *data = record->data;

	*frame = blank;
	frame->data = data;
	frame->captured = MIN(record->captured, record->length);
	frame->length = record->length;
	frame->time_ns = record->time_ns;

	/* No QP gets a part of a frame as if it were the whole. */
	if (record->captured < record->length || link_type == DLT_INFINIBAND)
		frame->as_on_wire = capture_withhold;
	if (link_type == DLT_INFINIBAND) {
		describe_infiniband(frame);
		return;
	}
	if (link_type == DLT_LINUX_SLL)
		describe_cooked(frame);
	else if (link_type == DLT_LINUX_SLL2)
		describe_cooked_v2(frame);
	else if (link_type != DLT_EN10MB && frame->captured)
		frame->ether_type = data[0] >> 4 == 6 ? ETHERTYPE_IPV6 : ETHERTYPE_IP;

	frame->linear = frame->captured;
	frame->bytes = frame->length;
	if (link_type != DLT_EN10MB) {
		frame->framing = HWCNT_FRAMING_NETWORK;
		frame->bytes += ETH_HLEN;
	}
}
