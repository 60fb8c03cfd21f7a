// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "roce.h"

#define MULTICAST_QP 0xffffff
#define GRH_NEXT_BTH 0x1b

enum link_next_header {
	LRH_BTH = 2,
	LRH_GRH = 3,
};

enum extension_size {
	IMMEDIATE = 4, /* or the key to invalidate */
	AETH = 4,
	FETH = 4,
	XRCETH = 4,
	DETH = 8,
	ATOMIC_ACK = 8,
	RETH = 16,
	ATOMIC_ETH = 28,
};

enum operation_flag {
	RESPONSE = 1 << 0,
	FULL = 1 << 1, /* a request packet that is not the last, and so fills the path MTU */
	ACKNOWLEDGE = 1 << 2,
};

#define EVENT(name) (1u << HWCNT_EVENT_##name)

/* By the low five bits of the opcode. */
static const struct operation {
	u8 headers;
	u8 flags;
	u8 events;
} operations[32] = {
	[0x00] = { 0, FULL, 0 }, /* send: first, middle, last, only */
	[0x01] = { 0, FULL, 0 },
	[0x03] = { IMMEDIATE, 0, 0 },
	[0x05] = { IMMEDIATE, 0, 0 },
	[0x06] = { RETH, FULL, EVENT(WRITE) }, /* write: first, middle, last, only */
	[0x07] = { 0, FULL, 0 },
	[0x09] = { IMMEDIATE, 0, 0 },
	[0x0a] = { RETH, 0, EVENT(WRITE) },
	[0x0b] = { RETH + IMMEDIATE, 0, EVENT(WRITE) },
	[0x0c] = { RETH, 0, EVENT(READ) },
	[0x0d] = { AETH, RESPONSE, 0 }, /* read response: first, middle, last, only */
	[0x0e] = { 0, RESPONSE, 0 },
	[0x0f] = { AETH, RESPONSE, 0 },
	[0x10] = { AETH, RESPONSE, 0 },
	[0x11] = { AETH, RESPONSE | ACKNOWLEDGE, 0 },
	[0x12] = { AETH + ATOMIC_ACK, RESPONSE, 0 },
	[0x13] = { ATOMIC_ETH, 0, EVENT(ATOMIC) },
	[0x14] = { ATOMIC_ETH, 0, EVENT(ATOMIC) },
	[0x16] = { IMMEDIATE, 0, 0 }, /* send with invalidate: last, only */
	[0x17] = { IMMEDIATE, 0, 0 },
	[0x1c] = { FETH + RETH, 0, 0 }, /* flush */
	[0x1d] = { RETH, 0, EVENT(ATOMIC) }, /* atomic write */
};

/* By the top three bits. */
static const struct transport {
	u32 operations; /* a bit for each that is valid */
	u8 kind;
	u8 request_headers;
	bool reliable;
} transports[8] = {
	{ 0x30dfffff, HWCNT_ROCE_RC, 0, true },	    { 0x00000fff, HWCNT_ROCE_UC, 0, false },
	{ 0x003fffff, HWCNT_ROCE_OTHER, 0, false }, { 0x00000030, HWCNT_ROCE_UD, DETH, false },
	{ 0x00000003, HWCNT_ROCE_CNP, 0, false },   { 0x30dfffff, HWCNT_ROCE_XRC, XRCETH, true },
	{ 0xffffffff, HWCNT_ROCE_OTHER, 0, false }, { 0xffffffff, HWCNT_ROCE_OTHER, 0, false },
};

enum finding {
	FOUND,
	NOT_CAPTURED,
	MALFORMED,
};

/* Bytes that the wire had but the capture lacks are no fault of the packet. */
static enum finding missing(const struct hwcnt_frame *frame, u32 offset, u32 size)
{
	return (u64)offset + size > frame->length ? MALFORMED : NOT_CAPTURED;
}

static void map_ipv4(union hwcnt_address *address, const u8 *ipv4)
{
	u32 word;

	__builtin_memcpy(&word, ipv4, sizeof(word));
	address->words[1] = (u64)word << 32 | 0xffff0000;
}

static enum finding find_in_udp(struct fw_passage *passage)
{
	const struct hwcnt_key_layer *key = &passage->key.outer;
	struct hwcnt_roce_packet *packet = &passage->roce;
	const struct hwcnt_frame *frame = passage->frame;
	u32 offset = passage->layout.transport;
	u8 buffer[FW_UDP_SIZE];
	const u8 *udp;
	u32 length;

	if (key->headers & HWCNT_HDR_IPV4) {
		map_ipv4(&packet->source, key->ipv4_src);
		map_ipv4(&packet->destination, key->ipv4_dst);
	} else {
		__builtin_memcpy(&packet->source, key->ipv6_src, sizeof(packet->source));
		__builtin_memcpy(&packet->destination, key->ipv6_dst, sizeof(packet->destination));
	}
	if ((key->tos & FW_ECN_MASK) == FW_ECN_CE)
		packet->events = EVENT(CE);

	udp = fw_frame_bytes(frame, offset, FW_UDP_SIZE, buffer);
	if (!udp)
		return missing(frame, offset, FW_UDP_SIZE);
	length = frame->is_segment ? frame->length - offset : fw_be16(udp + 4);
	if (length < FW_UDP_SIZE || (u64)offset + length > passage->layout.end)
		return MALFORMED;
	packet->bth = offset + FW_UDP_SIZE;
	packet->length = length - FW_UDP_SIZE;
	return FOUND;
}

static enum finding find_in_grh(struct fw_passage *passage, u32 offset)
{
	struct hwcnt_roce_packet *packet = &passage->roce;
	u8 buffer[FW_GRH_SIZE];
	const u8 *grh = fw_frame_bytes(passage->frame, offset, FW_GRH_SIZE, buffer);

	if (!grh)
		return missing(passage->frame, offset, FW_GRH_SIZE);
	__builtin_memcpy(&packet->source, grh + 8, sizeof(packet->source));
	__builtin_memcpy(&packet->destination, grh + 24, sizeof(packet->destination));
	packet->bth = offset + FW_GRH_SIZE;
	packet->length = fw_be16(grh + 4);
	return grh[0] >> 4 == 6 && grh[6] == GRH_NEXT_BTH ? FOUND : MALFORMED;
}

static enum finding find_in_lrh(struct fw_passage *passage)
{
	struct hwcnt_roce_packet *packet = &passage->roce;
	u8 buffer[FW_LRH_SIZE];
	const u8 *lrh = fw_frame_bytes(passage->frame, 0, FW_LRH_SIZE, buffer);
	u32 length;

	if (!lrh)
		return missing(passage->frame, 0, FW_LRH_SIZE);
	if ((lrh[1] & 3) == LRH_GRH)
		return find_in_grh(passage, FW_LRH_SIZE);

	__builtin_memcpy(packet->destination.bytes + 14, lrh + 2, 2);
	__builtin_memcpy(packet->source.bytes + 14, lrh + 6, 2);
	length = 4 * (fw_be16(lrh + 4) & 0x7ff);
	if ((lrh[1] & 3) != LRH_BTH || length < FW_LRH_SIZE)
		return MALFORMED;
	packet->bth = FW_LRH_SIZE;
	packet->length = length - FW_LRH_SIZE;
	return FOUND;
}

static void read_syndrome(struct hwcnt_roce_packet *packet, u8 syndrome)
{
	if (syndrome < 0x20)
		packet->acknowledges = true;
	else if (syndrome < 0x40)
		packet->events |= EVENT(RNR_NAK);
	else if (syndrome == 0x60)
		packet->events |= EVENT(SEQUENCE_NAK);
	else if (syndrome == 0x62)
		packet->events |= EVENT(ACCESS_NAK);
}

/* The few fields that matter beyond the BTH. Each is the last word of its header. */
static void read_extensions(struct fw_passage *passage, const struct operation *operation,
			    u32 headers)
{
	struct hwcnt_roce_packet *packet = &passage->roce;
	bool datagram = packet->kind == HWCNT_ROCE_UD;
	const u8 *word;
	u8 buffer[4];

	if (!datagram && !(operation->flags & ACKNOWLEDGE) && !(operation->events & EVENT(READ)))
		return;
	word = fw_frame_bytes(passage->frame,
			      packet->bth + FW_BTH_SIZE + (datagram ? DETH : headers) - 4, 4,
			      buffer);
	if (!word && operation->events & EVENT(READ))
		packet->read_length = FW_UNKNOWN_READ_LENGTH;
	else if (word && datagram)
		packet->source_qp = fw_be32(word) & 0xffffff;
	else if (word && operation->flags & ACKNOWLEDGE)
		read_syndrome(packet, word[0]);
	else if (word)
		packet->read_length = fw_be32(word);
}

static enum finding read_transport(struct fw_passage *passage)
{
	struct hwcnt_roce_packet *packet = &passage->roce;
	const struct operation *operation;
	const struct transport *transport;
	u8 buffer[FW_BTH_SIZE];
	u32 headers, overhead;
	const u8 *bth;

	if (packet->length < FW_BTH_SIZE + FW_ICRC_SIZE ||
	    (u64)packet->bth + packet->length > passage->frame->length)
		return MALFORMED;
	bth = fw_frame_bytes(passage->frame, packet->bth, FW_BTH_SIZE, buffer);
	if (!bth)
		return NOT_CAPTURED;

	packet->has_bth = true;
	packet->opcode = bth[0];
	packet->dest_qp = fw_be32(bth + 4) & 0xffffff;
	packet->psn = fw_be32(bth + 8) & 0xffffff;
	transport = &transports[bth[0] >> 5];
	operation = &operations[bth[0] & 0x1f];
	if (bth[1] & 0xf || !(transport->operations >> (bth[0] & 0x1f) & 1))
		return MALFORMED;
	packet->kind = transport->kind;
	if (packet->kind == HWCNT_ROCE_CNP || packet->kind == HWCNT_ROCE_OTHER)
		return FOUND;

	headers =
		operation->headers + (operation->flags & RESPONSE ? 0 : transport->request_headers);
	overhead = FW_BTH_SIZE + headers + (bth[1] >> 4 & 3) + FW_ICRC_SIZE;
	if (packet->length < overhead)
		return MALFORMED;
	if (transport->reliable)
		packet->role =
			operation->flags & RESPONSE ? HWCNT_ROLE_RESPONSE : HWCNT_ROLE_REQUEST;
	if (operation->flags & FULL)
		packet->path_mtu = packet->length - overhead;
	packet->events |= operation->events;
	if (packet->dest_qp == MULTICAST_QP)
		packet->events |= EVENT(MULTICAST);
	read_extensions(passage, operation, headers);
	return FOUND;
}

void fw_roce_decode(struct fw_passage *passage)
{
	struct hwcnt_roce_packet *packet = &passage->roce;
	enum finding finding;

	*packet = (struct hwcnt_roce_packet){ .kind = HWCNT_ROCE_OTHER };
	if (fw_likely(fw_is_roce_v2(&passage->key.outer)))
		finding = find_in_udp(passage);
	else if (passage->frame->framing == HWCNT_FRAMING_INFINIBAND)
		finding = find_in_lrh(passage);
	else
		finding = find_in_grh(passage, passage->layout.network);
	if (finding == FOUND)
		finding = read_transport(passage);
	if (finding == MALFORMED) {
		packet->kind = HWCNT_ROCE_MALFORMED;
		packet->events = 0;
	}
}
