/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Which of a requester's PSNs the capture has shown, and the messages and bytes in them. It knows
 * nothing of time. PSNs are extended to 64 bits.
 */
#ifndef CONNECTIONS_SEQUENCE_H
#define CONNECTIONS_SEQUENCE_H

#include "context.h"
#include "event.h"

/* What a request says of the PSNs that follow it. */
struct message_state {
	u32 length; /* of its read, or what is still to come of its write; or UNKNOWN_WORD */
	u8 operation;
	bool is_unfinished;
	bool may_take_more; /* a read, whose number of PSNs depends on the unknown path MTU */
};

/* PSNs that no captured request has had. */
struct gap {
	s64 start, end;
	struct message_state before;
	u8 next_operation; /* these two are of the request after it */
	u8 next_place;
};

/* The packets of a send that have come in a row. */
struct send {
	s64 start, next;
};

/* The gaps are in order and lie between @lowest and @next. Every other PSN there has been seen. */
struct sequence {
	s64 lowest;
	s64 next; /* after the highest */
	LIST_OF(struct gap) gaps;
	struct message_state last; /* of the highest request */
	u8 lowest_operation;
	u8 lowest_place;
	u32 path_mtu; /* or 0 */
	u32 largest_payload;
	struct send send, interrupted_send; /* the latest, and the first that lacks a packet */
	struct operation_counts operations[OPERATIONS];
	u64 missed_packets; /* of the gaps that were given up */
	bool lacks_messages, lacks_bytes;
};

/* @path_mtu is 0 if it is unknown. */
void sequence_start(struct sequence *sequence, const struct event *first, u32 path_mtu);
void sequence_release(struct sequence *sequence);

static inline s64 sequence_extend(const struct sequence *sequence, u32 psn)
{
	return sequence->next + hwcnt_psn_distance(psn, (u32)sequence->next);
}

/* The fewest that it can take. */
static inline u32 sequence_psns_of(const struct sequence *sequence, const struct event *request)
{
	if (request->operation != OPERATION_READ || request->word == UNKNOWN_WORD)
		return 1;
	return hwcnt_read_psns(request->word, sequence->path_mtu);
}

/* Whether no captured request has had @psn. */
bool sequence_lacks(const struct sequence *sequence, s64 psn);
/* Learns the path MTU from any packet. That can raise @next, if the highest request is a read. */
void sequence_observe(struct sequence *sequence, const struct event *event);
/*
 * Returns whether this is the first copy that the capture has. All below @acknowledged is settled.
 */
bool sequence_add(struct sequence *sequence, struct memory *memory, const struct event *request,
		  s64 psn, s64 acknowledged);
/* Fills in the messages, the bytes and the missed packets, as if the capture ended here. */
void sequence_describe(const struct sequence *sequence, s64 acknowledged,
		       struct connection_counts *counts);

#endif
