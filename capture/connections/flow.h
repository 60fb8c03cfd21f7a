/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Follows one requester's PSNs, which are extended to 64 bits. A pass is its requests from one
 * rewind to the next.
 */
#ifndef CONNECTIONS_FLOW_H
#define CONNECTIONS_FLOW_H

#include "causes.h"
#include "histogram.h"
#include "history.h"
#include "holes.h"
#include "presumptions.h"
#include "timeline.h"

/* What all flows use. */
struct commons {
	struct memory memory;
	struct timeline *timeline;
	bool keeps_traces;
};

/* Requests that come late. Only the next one tells whether they start a pass, or were overtaken. */
struct latecomers {
	struct rewind start;
	s64 next;
	s64 skip_start, skip_end; /* the first that they have left out */
	u64 last_ns;
	u32 count;
	u32 bytes;
	u32 resent; /* these two are of those that are in the current pass as resends anyway */
	u32 resent_bytes;
};

/* The packets of a send that have come in a row. */
struct send {
	s64 start, next;
};

struct flow {
	struct connection_counts counts;
	u64 first_ns, last_ns, last_request_ns, last_response_ns;
	u64 clock_shift_ns; /* is added to the capture's times, and may wrap */
	u32 path_mtu;

	s64 origin; /* of the trace */
	s64 lowest;
	s64 next; /* after the highest */
	s64 cursor; /* what this pass would send next */
	s64 resent_below; /* next, when this pass began */
	s64 skip_start, skip_end; /* the first that this pass has left out, and that still matter */
	s64 broken_off; /* the cursor before the intruders */
	s64 acknowledged; /* all below */
	s64 answered; /* after the highest response in this pass */
	s64 overtaken; /* the first of the latest latecomers that started no pass */
	s64 overtaker; /* the request after them, until it is sent again */
	s64 asked; /* the PSN of the sequence NAK before */
	s64 blamed; /* the PSN of the last NAK that was put down to a loss */
	struct send send, broken_send; /* the latest, and the first that lacks a packet */
	s64 open_read; /* the highest request, if it is a read whose PSNs are not yet known */
	u32 open_read_length;
	u32 intruders; /* new requests in a row, since this pass broke off */
	struct brink brink; /* of the highest request */
	u8 lowest_operation;
	u8 fatal_nak;
	bool starts_within_message;
	bool has_open_read;
	bool misses_response;
	bool blames_before;

	bool is_stalled;
	u8 stall_cause;
	u64 stall_mark_ns; /* up to which it has been counted */
	u32 unanswered_retries;

	struct latecomers late;
	struct causes causes;
	struct holes holes;
	struct presumptions presumptions;
	struct history history;
	struct histogram rtt, read_first, read_last;
	struct trace trace;
};

/* A zeroed flow starts with a request. @is_paired says whether its responses are being followed. */
void flow_take_request(struct flow *flow, struct commons *commons, const struct event *request,
		       bool is_paired);
void flow_take_response(struct flow *flow, struct commons *commons, const struct event *response);
/* Fills what the flow knows, as if the capture ended here. */
void flow_describe(const struct flow *flow, bool spans_jump, struct connection *connection);
void flow_release(struct flow *flow);

#endif
