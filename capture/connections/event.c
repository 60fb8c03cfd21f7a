// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <string.h>

#include "event.h"
#include "hwcnt_opcode.h"

static const u8 operations[] = {
	[HWCNT_OPERATION_SEND] = OPERATION_SEND,   [HWCNT_OPERATION_WRITE] = OPERATION_WRITE,
	[HWCNT_OPERATION_READ] = OPERATION_READ,   [HWCNT_OPERATION_ATOMIC] = OPERATION_ATOMIC,
	[HWCNT_OPERATION_FLUSH] = OPERATION_FLUSH, [HWCNT_OPERATION_ACKNOWLEDGE] = OPERATION_SEND,
	[HWCNT_OPERATION_OTHER] = OPERATION_SEND,
};

static const u8 places[] = {
	[HWCNT_PLACE_FIRST] = PLACE_FIRST,
	[HWCNT_PLACE_MIDDLE] = PLACE_MIDDLE,
	[HWCNT_PLACE_LAST] = PLACE_LAST,
	[HWCNT_PLACE_ONLY] = PLACE_ONLY,
};

static u32 read_word(const struct hwcnt_frame *frame, u32 bth,
		     const struct hwcnt_bth_opcode *opcode)
{
	u32 offset = opcode->offsets[HWCNT_AETH], word;

	/* A flush's RETH has the length of what is flushed, which it does not carry. */
	if (opcode->offsets[HWCNT_RETH] && opcode->operation != HWCNT_OPERATION_FLUSH &&
	    opcode->operation != HWCNT_OPERATION_ATOMIC)
		offset = opcode->offsets[HWCNT_RETH] + HWCNT_RETH_LENGTH;
	if (!offset || bth + offset + sizeof(word) > frame->linear)
		return UNKNOWN_WORD;
	memcpy(&word, frame->data + bth + offset, sizeof(word));
	return ntohl(word);
}

struct event event_of(const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet,
		      const struct capture_point *point)
{
	const struct hwcnt_bth_opcode *opcode = &hwcnt_opcodes[packet->opcode];
	struct event event = {
		.time_ns = frame->time_ns,
		.psn = packet->psn,
		.payload = packet->payload,
		.word = read_word(frame, packet->bth, opcode),
		.operation = operations[opcode->operation],
		.place = places[opcode->place],
		.is_response = opcode->is_response,
		.is_marked = packet->events >> HWCNT_EVENT_CE & 1,
		.lane = point->lane,
		.is_copy = point->is_copy,
		.is_covered = point->is_covered,
	};

	if (event.is_response && event.operation != OPERATION_READ &&
	    event.operation != OPERATION_ATOMIC)
		event.operation = OPERATION_SEND;
	return event;
}

void event_as_packet(const struct event *event, struct hwcnt_roce_packet *packet)
{
	u8 syndrome = event->is_response ? event_syndrome(event) : 0;

	*packet = (struct hwcnt_roce_packet){ .psn = event->psn };
	packet->path_mtu = event_fills_mtu(event) ? event->payload : 0;
	packet->acknowledges = event_acknowledges(event);
	if (!event->is_response && event->operation == OPERATION_READ)
		packet->read_length = event->word;
	if (syndrome == HWCNT_SYNDROME_SEQUENCE)
		packet->events = 1u << HWCNT_EVENT_SEQUENCE_NAK;
	else if (syndrome >= HWCNT_SYNDROME_RNR && syndrome < HWCNT_SYNDROME_RESERVED)
		packet->events = 1u << HWCNT_EVENT_RNR_NAK;
}
