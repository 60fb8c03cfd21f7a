/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A connection's latencies and silences, and what they say of where it was captured. */
#ifndef CONNECTIONS_TIMING_H
#define CONNECTIONS_TIMING_H

#include "context.h"
#include "event.h"
#include "histogram.h"
#include "history.h"

struct timing {
	u64 first_ns, last_ns, last_request_ns, last_response_ns;
	u64 clock_shift_ns; /* is added to the capture's times, and may wrap */
	bool has_jumped;
	struct histogram rtt, read_first, read_last;
	/* Requests that came when all was acknowledged, and how many of them soon or late. */
	u32 waits, short_waits, long_waits;
	struct silences silences;
};

void timing_start(struct timing *timing, u64 time_ns);
void timing_release(struct timing *timing);

/* The event's time on the clock of the first request, so that causes can be told after a jump. */
u64 timing_correct(struct timing *timing, const struct event *event);
/* For a first copy that no retransmission explains, before its time is noted. */
void timing_note_pause(struct timing *timing, u64 time_ns, bool is_all_acknowledged);
/* @request is the last in the history that is not above @psn, or NULL. */
void timing_measure(struct timing *timing, struct memory *memory, struct sent_request *request,
		    const struct event *response, s64 psn);
/* @reaction_ns is the least from a NAK to its retransmission, or 0. */
void timing_describe(const struct timing *timing, u64 reaction_ns, struct connection *connection);

#endif
