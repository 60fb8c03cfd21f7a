// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <string.h>

#include "event.h"

#define BTH_SIZE 12
#define XRCETH_SIZE 4
#define AETH BTH_SIZE
#define RETH_LENGTH (BTH_SIZE + 12)

/* By the low five bits of the opcode. */
static const struct meaning {
	u8 operation;
	u8 place;
	u8 word; /* its offset from the BTH, or 0 */
} meanings[32] = {
	[0x00] = { OPERATION_SEND, PLACE_FIRST, 0 },
	[0x01] = { OPERATION_SEND, PLACE_MIDDLE, 0 },
	[0x02] = { OPERATION_SEND, PLACE_LAST, 0 },
	[0x03] = { OPERATION_SEND, PLACE_LAST, 0 },
	[0x04] = { OPERATION_SEND, PLACE_ONLY, 0 },
	[0x05] = { OPERATION_SEND, PLACE_ONLY, 0 },
	[0x06] = { OPERATION_WRITE, PLACE_FIRST, RETH_LENGTH },
	[0x07] = { OPERATION_WRITE, PLACE_MIDDLE, 0 },
	[0x08] = { OPERATION_WRITE, PLACE_LAST, 0 },
	[0x09] = { OPERATION_WRITE, PLACE_LAST, 0 },
	[0x0a] = { OPERATION_WRITE, PLACE_ONLY, RETH_LENGTH },
	[0x0b] = { OPERATION_WRITE, PLACE_ONLY, RETH_LENGTH },
	[0x0c] = { OPERATION_READ, PLACE_ONLY, RETH_LENGTH },
	[0x0d] = { OPERATION_READ, PLACE_FIRST, AETH },
	[0x0e] = { OPERATION_READ, PLACE_MIDDLE, 0 },
	[0x0f] = { OPERATION_READ, PLACE_LAST, AETH },
	[0x10] = { OPERATION_READ, PLACE_ONLY, AETH },
	[0x11] = { OPERATION_SEND, PLACE_ONLY, AETH },
	[0x12] = { OPERATION_SEND, PLACE_ONLY, AETH },
	[0x13] = { OPERATION_ATOMIC, PLACE_ONLY, 0 },
	[0x14] = { OPERATION_ATOMIC, PLACE_ONLY, 0 },
	[0x16] = { OPERATION_SEND, PLACE_LAST, 0 },
	[0x17] = { OPERATION_SEND, PLACE_ONLY, 0 },
	[0x1c] = { OPERATION_FLUSH, PLACE_ONLY, 0 },
	[0x1d] = { OPERATION_ATOMIC, PLACE_ONLY, 0 },
};

struct event event_of(const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet)
{
	const struct meaning *meaning = &meanings[packet->opcode & 0x1f];
	bool is_response = packet->role == HWCNT_ROLE_RESPONSE;
	u32 offset = packet->bth + meaning->word +
		     (packet->kind == HWCNT_ROCE_XRC && !is_response ? XRCETH_SIZE : 0);
	u32 word = UNKNOWN_WORD;

	if (meaning->word && offset + sizeof(word) <= frame->linear)
		memcpy(&word, frame->data + offset, sizeof(word));
	return (struct event){
		.time_ns = frame->time_ns,
		.psn = packet->psn,
		.payload = packet->payload,
		.word = ntohl(word),
		.operation = meaning->operation,
		.place = meaning->place,
		.is_response = is_response,
	};
}

void event_as_packet(const struct event *event, struct hwcnt_roce_packet *packet)
{
	u8 syndrome = event->is_response ? event_syndrome(event) : 0;

	*packet = (struct hwcnt_roce_packet){ .psn = event->psn };
	packet->path_mtu = event_fills_mtu(event) ? event->payload : 0;
	packet->acknowledges = event_acknowledges(event);
	if (!event->is_response && event->operation == OPERATION_READ)
		packet->read_length = event->word;
	if (syndrome == SYNDROME_SEQUENCE)
		packet->events = 1u << HWCNT_EVENT_SEQUENCE_NAK;
	else if (syndrome >= SYNDROME_RNR && syndrome < SYNDROME_RESERVED)
		packet->events = 1u << HWCNT_EVENT_RNR_NAK;
}
