// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "roce.h"
#include "hwcnt_psn.h"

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
	FULL = 1 << 1, /* a packet that is not the last, and so fills the path MTU */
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
	[0x0d] = { AETH, RESPONSE | FULL, 0 }, /* read response: first, middle, last, only */
	[0x0e] = { 0, RESPONSE | FULL, 0 },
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

static enum finding find_in_udp(struct fw_packet *packet)
{
	const struct hwcnt_fields *key = &packet->key.outer;
	struct hwcnt_roce_packet *roce = &packet->roce;
	const struct hwcnt_frame *frame = packet->frame;
	u32 offset = packet->layout.transport;
	u8 buffer[FW_UDP_SIZE];
	const u8 *udp;
	u32 length;

	if (key->headers & HWCNT_HDR_IPV4) {
		map_ipv4(&roce->source, key->ipv4_src);
		map_ipv4(&roce->destination, key->ipv4_dst);
	} else {
		__builtin_memcpy(&roce->source, key->ipv6_src, sizeof(roce->source));
		__builtin_memcpy(&roce->destination, key->ipv6_dst, sizeof(roce->destination));
	}
	if ((key->tos & FW_ECN_MASK) == FW_ECN_CE)
		roce->events = EVENT(CE);
	roce->traffic_class = key->tos;
	roce->source_port = key->src_port;

	udp = fw_frame_bytes(frame, offset, FW_UDP_SIZE, buffer);
	if (!udp)
		return missing(frame, offset, FW_UDP_SIZE);
	length = frame->is_segment ? frame->length - offset : fw_be16(udp + 4);
	if (length < FW_UDP_SIZE || (u64)offset + length > packet->layout.end)
		return MALFORMED;
	roce->bth = offset + FW_UDP_SIZE;
	roce->length = length - FW_UDP_SIZE;
	return FOUND;
}

static enum finding find_in_grh(struct fw_packet *packet, u32 offset)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	u8 buffer[FW_GRH_SIZE];
	const u8 *grh = fw_frame_bytes(packet->frame, offset, FW_GRH_SIZE, buffer);

	if (!grh)
		return missing(packet->frame, offset, FW_GRH_SIZE);
	__builtin_memcpy(&roce->source, grh + 8, sizeof(roce->source));
	__builtin_memcpy(&roce->destination, grh + 24, sizeof(roce->destination));
	roce->traffic_class = fw_be16(grh) >> 4;
	roce->bth = offset + FW_GRH_SIZE;
	roce->length = fw_be16(grh + 4);
	return grh[0] >> 4 == 6 && grh[6] == GRH_NEXT_BTH ? FOUND : MALFORMED;
}

static enum finding find_in_lrh(struct fw_packet *packet)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	u8 buffer[FW_LRH_SIZE];
	const u8 *lrh = fw_frame_bytes(packet->frame, 0, FW_LRH_SIZE, buffer);
	u32 length;

	if (!lrh)
		return missing(packet->frame, 0, FW_LRH_SIZE);
	if ((lrh[1] & 3) == LRH_GRH)
		return find_in_grh(packet, FW_LRH_SIZE);

	__builtin_memcpy(roce->destination.bytes + 14, lrh + 2, 2);
	__builtin_memcpy(roce->source.bytes + 14, lrh + 6, 2);
	length = 4 * (fw_be16(lrh + 4) & 0x7ff);
	if ((lrh[1] & 3) != LRH_BTH || length < FW_LRH_SIZE)
		return MALFORMED;
	roce->bth = FW_LRH_SIZE;
	roce->length = length - FW_LRH_SIZE;
	return FOUND;
}

static void read_syndrome(struct hwcnt_roce_packet *roce, u8 syndrome)
{
	if (syndrome < 0x20)
		roce->acknowledges = true;
	else if (syndrome < 0x40)
		roce->events |= EVENT(RNR_NAK);
	else if (syndrome == 0x60)
		roce->events |= EVENT(SEQUENCE_NAK);
	else if (syndrome == 0x62)
		roce->events |= EVENT(ACCESS_NAK);
}

/* The few fields that matter beyond the BTH. Each is the last word of its header. */
static void read_extensions(struct fw_packet *packet, const struct operation *operation,
			    u32 headers)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	bool datagram = roce->kind == HWCNT_ROCE_UD;
	const u8 *word;
	u8 buffer[4];

	if (!datagram && !(operation->flags & ACKNOWLEDGE) && !(operation->events & EVENT(READ)))
		return;
	word = fw_frame_bytes(packet->frame,
			      roce->bth + FW_BTH_SIZE + (datagram ? DETH : headers) - 4, 4, buffer);
	if (!word && operation->events & EVENT(READ))
		roce->read_length = HWCNT_UNKNOWN_READ_LENGTH;
	else if (word && datagram)
		roce->source_qp = fw_be32(word) & 0xffffff;
	else if (word && operation->flags & ACKNOWLEDGE)
		read_syndrome(roce, word[0]);
	else if (word)
		roce->read_length = fw_be32(word);
}

static enum finding read_transport(struct fw_packet *packet)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	const struct operation *operation;
	const struct transport *transport;
	u8 buffer[FW_BTH_SIZE];
	u32 headers, overhead;
	const u8 *bth;

	if (roce->length < FW_BTH_SIZE + FW_ICRC_SIZE ||
	    (u64)roce->bth + roce->length > packet->frame->length)
		return MALFORMED;
	bth = fw_frame_bytes(packet->frame, roce->bth, FW_BTH_SIZE, buffer);
	if (!bth)
		return NOT_CAPTURED;

	roce->has_bth = true;
	roce->opcode = bth[0];
	roce->dest_qp = fw_be32(bth + 4) & 0xffffff;
	roce->psn = fw_be32(bth + 8) & 0xffffff;
	transport = &transports[bth[0] >> 5];
	operation = &operations[bth[0] & 0x1f];
	if (bth[1] & 0xf || !(transport->operations >> (bth[0] & 0x1f) & 1))
		return MALFORMED;
	roce->kind = transport->kind;
	if (roce->kind == HWCNT_ROCE_CNP || roce->kind == HWCNT_ROCE_OTHER)
		return FOUND;

	headers =
		operation->headers + (operation->flags & RESPONSE ? 0 : transport->request_headers);
	overhead = FW_BTH_SIZE + headers + (bth[1] >> 4 & 3) + FW_ICRC_SIZE;
	if (roce->length < overhead)
		return MALFORMED;
	if (transport->reliable)
		roce->role = operation->flags & RESPONSE ? HWCNT_ROLE_RESPONSE : HWCNT_ROLE_REQUEST;
	roce->headers = FW_BTH_SIZE + headers;
	roce->payload = roce->length - overhead;
	if (operation->flags & FULL && roce->payload <= HWCNT_MAX_PATH_MTU)
		roce->path_mtu = roce->payload;
	roce->events |= operation->events;
	if (roce->dest_qp == MULTICAST_QP)
		roce->events |= EVENT(MULTICAST);
	read_extensions(packet, operation, headers);
	return FOUND;
}

void fw_roce_decode(struct fw_packet *packet)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	enum finding finding;

	*roce = (struct hwcnt_roce_packet){ .kind = HWCNT_ROCE_OTHER };
	if (fw_likely(fw_is_roce_v2(&packet->key.outer)))
		finding = find_in_udp(packet);
	else if (packet->frame->framing == HWCNT_FRAMING_INFINIBAND)
		finding = find_in_lrh(packet);
	else
		finding = find_in_grh(packet, packet->layout.network);
	if (finding == FOUND)
		finding = read_transport(packet);
	if (finding == MALFORMED) {
		roce->kind = HWCNT_ROCE_MALFORMED;
		roce->events = 0;
	}
}
