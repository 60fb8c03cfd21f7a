// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "roce.h"
#include "hwcnt_psn.h"

#define MULTICAST_QP 0xffffff
#define GRH_NEXT_BTH 0x1b

enum link_next_header {
	LRH_BTH = 2,
	LRH_GRH = 3,
};

#define EVENT(name) (1u << HWCNT_EVENT_##name)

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
	if (syndrome < HWCNT_SYNDROME_RNR)
		roce->acknowledges = true;
	else if (syndrome < HWCNT_SYNDROME_RESERVED)
		roce->events |= EVENT(RNR_NAK);
	else if (syndrome == HWCNT_SYNDROME_SEQUENCE)
		roce->events |= EVENT(SEQUENCE_NAK);
	else if (syndrome == HWCNT_SYNDROME_ACCESS)
		roce->events |= EVENT(ACCESS_NAK);
}

static const u8 *word_at(const struct fw_packet *packet, u32 offset, u8 buffer[4])
{
	return fw_frame_bytes(packet->frame, packet->roce.bth + offset, 4, buffer);
}

/* The few fields beyond the BTH that the counters need. */
static void read_extensions(struct fw_packet *packet, const struct hwcnt_bth_opcode *opcode)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	const u8 *word;
	u8 buffer[4];

	if (opcode->operation == HWCNT_OPERATION_ACKNOWLEDGE) {
		word = word_at(packet, opcode->offsets[HWCNT_AETH], buffer);
		if (word)
			read_syndrome(roce, word[0]);
	} else if (opcode->events & EVENT(READ)) {
		word = word_at(packet, opcode->offsets[HWCNT_RETH] + HWCNT_RETH_LENGTH, buffer);
		roce->read_length = word ? fw_be32(word) : HWCNT_UNKNOWN_READ_LENGTH;
	} else if (opcode->offsets[HWCNT_DETH]) {
		word = word_at(packet, opcode->offsets[HWCNT_DETH] + HWCNT_DETH_SOURCE_QP, buffer);
		if (word)
			roce->source_qp = fw_be32(word) & 0xffffff;
	}
}

static enum finding read_transport(struct fw_packet *packet)
{
	struct hwcnt_roce_packet *roce = &packet->roce;
	const struct hwcnt_bth_opcode *opcode;
	u8 buffer[FW_BTH_SIZE];
	u32 overhead;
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
	opcode = &hwcnt_opcodes[bth[0]];
	if (bth[1] & 0xf || !opcode->headers)
		return MALFORMED;
	roce->kind = opcode->transport;
	if (roce->kind == HWCNT_ROCE_CNP || roce->kind == HWCNT_ROCE_OTHER)
		return FOUND;

	overhead = opcode->headers + (bth[1] >> 4 & 3) + FW_ICRC_SIZE;
	if (roce->length < overhead)
		return MALFORMED;
	roce->role = opcode->role;
	roce->headers = opcode->headers;
	roce->payload = roce->length - overhead;
	if (opcode->place <= HWCNT_PLACE_MIDDLE && roce->payload <= HWCNT_MAX_PATH_MTU)
		roce->path_mtu = roce->payload;
	roce->events |= opcode->events;
	if (roce->dest_qp == MULTICAST_QP)
		roce->events |= EVENT(MULTICAST);
	read_extensions(packet, opcode);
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
