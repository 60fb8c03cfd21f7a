/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the analysis keeps of one request or response. */
#ifndef CONNECTIONS_EVENT_H
#define CONNECTIONS_EVENT_H

#include "hwcnt_analysis.h"
#include "hwcnt_opcode.h"
#include "hwcnt_psn.h"

#define UNKNOWN_WORD (~0u)
#define MSN_MASK 0xffffff

/* A packet's place in its message, or in the response to a read. */
enum place {
	PLACE_FIRST = 1 << 0,
	PLACE_LAST = 1 << 1,
	PLACE_MIDDLE = 0,
	PLACE_ONLY = PLACE_FIRST | PLACE_LAST,
};

enum icrc {
	ICRC_UNCHECKED,
	ICRC_RIGHT,
	ICRC_WRONG,
};

struct event {
	struct end *end;
	u64 time_ns;
	u32 psn;
	u32 payload;
	u32 word; /* a RETH's length, or an AETH; UNKNOWN_WORD if there is none in the capture */
	u32 cnps; /* that went its way since the event before */
	u8 operation; /* of a response, OPERATION_READ or else OPERATION_SEND */
	u8 place;
	bool is_response;
	bool is_marked; /* with CE */
	u8 icrc; /* enum icrc */
	u8 reuse; /* enum reuse_sign */
	/* As in struct capture_point. */
	u8 lane;
	bool is_copy;
	bool is_covered;
};

struct event event_of(const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet,
		      const struct capture_point *point);
/* As much of the packet again as the calls of hwcnt_psn.h look at. */
void event_as_packet(const struct event *event, struct hwcnt_roce_packet *packet);

/* 0 for a response that has none. */
static inline u8 event_syndrome(const struct event *event)
{
	return event->word == UNKNOWN_WORD ? 0 : event->word >> 24;
}

/* A snap length can hide whether an acknowledgement is a NAK. */
static inline bool event_acknowledges(const struct event *event)
{
	return event->is_response &&
	       (event->operation == OPERATION_READ ||
		(event->word != UNKNOWN_WORD && event->word >> 24 < HWCNT_SYNDROME_RNR));
}

static inline bool event_is_cut(const struct event *event)
{
	return event->word == UNKNOWN_WORD &&
	       event->is_response != (event->operation == OPERATION_READ);
}

/* Of a request: its payload, or what it asks to read. */
static inline u32 event_bytes(const struct event *request)
{
	if (request->operation != OPERATION_READ)
		return request->payload;
	return request->word == UNKNOWN_WORD ? 0 : request->word;
}

static inline bool event_fills_mtu(const struct event *event)
{
	return !(event->place & PLACE_LAST) && event->payload >= HWCNT_MIN_PATH_MTU &&
	       event->payload <= HWCNT_MAX_PATH_MTU;
}

#endif
