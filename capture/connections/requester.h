/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Follows one RC requester by the packets that pass the capture point. docs/architecture.md has the
 * state machine. PSNs are extended to 64 bits, and these hold between calls:
 *
 *   sequence.lowest <= cursor <= sequence.next
 *   cursor < sequence.next while a retransmission is under way, and only then
 *   acknowledged only rises, and passes sequence.next only if the capture has missed requests
 *   counts.packets = first copies + later copies, and resent_packets has all of the later ones
 */
#ifndef CONNECTIONS_REQUESTER_H
#define CONNECTIONS_REQUESTER_H

#include "icrcs.h"
#include "naks.h"
#include "progress.h"
#include "read_mtus.h"
#include "stall.h"
#include "timeline.h"
#include "timing.h"

/* The requests from the PSN that the requester went back to, until it goes back again. */
struct retransmission {
	s64 start;
	s64 asked_for; /* by the NAK that it answers, or NO_PSN */
	u64 start_ns;
	u32 packets;
	u32 first_bytes;
	u16 number; /* counts up from 1, and may wrap */
	u8 cause;
	bool starts_with_first_copy; /* which may yet turn out to have been overtaken */
	bool is_decided; /* as go-back-N or selective */
	bool is_selective;
};

/* The latest requests in a row that later ones have overtaken. */
struct late_requests {
	s64 start, next;
	u64 start_ns;
	u32 packets, bytes;
};

/* What a second capture, nearer to the responder, has shown. */
struct far_capture {
	s64 acknowledged;
	bool has_requests;
};

/* The responses to reads that the latest one has passed over. */
struct skipped_responses {
	s64 start, end;
};

struct requester {
	struct sequence sequence;
	s64 cursor; /* the PSN that comes next, unless the requester goes back */
	s64 acknowledged; /* all below */
	s64 responded; /* after the highest response since the latest retransmission began */
	bool misses_read_response; /* below @responded */
	bool is_local; /* both ends have one address */
	bool is_beyond_loss; /* requests were lost on their way to the capture point */
	/*
	 * Rewinds after all was acknowledged, with no response since. A responder answers
	 * duplicates, so its QP may have been connected to another, which gets the responses.
	 */
	u32 ignored_rewinds;
	struct retransmission retransmission;
	struct late_requests late;
	struct skipped_responses skipped;
	s64 previous_psn; /* of the latest request */
	s64 previous_response;
	u64 quickest_answer_ns, latest_answer_ns; /* from the first copy of a request, or 0 */
	struct naks naks;
	struct history history;

	struct connection_counts counts;
	struct stall stall;
	struct progress progress;
	struct timing timing;
	struct far_capture far;
	s64 origin; /* of the trace */
	struct trace trace;
	struct read_mtus read_mtus;
	struct icrcs icrcs;
};

/* @requester is zeroed. @path_mtu is 0 if it is unknown. */
void requester_start(struct requester *requester, const struct event *first, u32 path_mtu);
void requester_release(struct requester *requester);

/* @is_paired says whether its responses are being followed. Returns whether it has gone back. */
bool requester_take_request(struct requester *requester, struct context *context,
			    const struct event *original, bool is_paired);
void requester_take_response(struct requester *requester, struct context *context,
			     const struct event *original, bool may_be_timed);
/* A request or a response as the capture at the other end has it. */
void requester_take_far_packet(struct requester *requester, const struct event *event);
/* Fills in what it knows, as if the capture ended here. */
void requester_describe(const struct requester *requester, bool has_times,
			struct connection *connection);

#endif
