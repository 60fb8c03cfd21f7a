/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the packets of one end show, as they come, of its QP being used again. */
#ifndef CONNECTIONS_REUSE_SIGNS_H
#define CONNECTIONS_REUSE_SIGNS_H

#include "context.h"
#include "event.h"

/* No program resets two QPs and connects them again in less. */
#define SHORTEST_RECONNECTION_NS 500000
/* A responder whose MSN stands still over so many ACKs does not keep one. */
#define ACKS_WITHOUT_MSN 3

enum reuse_sign {
	REUSE_NONE,
	REUSE_MAY_START, /* a request after a pause, with another PSN than the next */
	REUSE_COUNTS_ANEW, /* a response whose message sequence number (MSN) has started again */
	REUSE_STARTS, /* a request of the first kind, which one of the second has followed */
};

/* Empty when zeroed. */
struct reuse {
	u64 request_ns, response_ns; /* of the latest */
	u32 next_psn;
	u32 msn, acknowledged_psn; /* of the latest ACK */
	u32 acks; /* for rising PSNs */
	bool has_requests, has_acks, has_msn_moved;
	/* While split_reused_ends() and its caller go through the waiting events: */
	u32 candidate; /* 1 + the index of a REUSE_MAY_START that no response has followed, or 0 */
	u32 messages; /* that have been started since */
};

static inline bool reuse_follows_pause(const struct reuse *reuse, const struct event *event)
{
	u64 last_ns = event->is_response ? reuse->response_ns : reuse->request_ns;

	return event->time_ns < last_ns || event->time_ns - last_ns >= SHORTEST_RECONNECTION_NS;
}

static inline enum reuse_sign reuse_note_ack(struct reuse *reuse, const struct event *ack)
{
	u32 msn = ack->word & MSN_MASK;
	s32 psn_step = hwcnt_psn_distance(ack->psn, reuse->acknowledged_psn);
	s32 msn_step = hwcnt_psn_distance(msn, reuse->msn);
	bool lacks_msn = !reuse->has_msn_moved && reuse->acks >= ACKS_WITHOUT_MSN;
	/* An atomic that is asked for again gets its saved response, with the MSN of that time. */
	bool may_be_saved = ack->operation == OPERATION_ATOMIC && psn_step <= msn_step;
	bool counts_anew = reuse->has_acks && !may_be_saved &&
			   (msn_step < 0 || (lacks_msn && !msn && psn_step < 0));

	reuse->has_msn_moved |= reuse->has_acks && msn_step;
	reuse->acks += psn_step > 0;
	reuse->msn = msn;
	reuse->acknowledged_psn = ack->psn;
	reuse->has_acks = true;
	return counts_anew ? REUSE_COUNTS_ANEW : REUSE_NONE;
}

static inline enum reuse_sign reuse_note(struct reuse *reuse, const struct event *event)
{
	bool may_start;

	if (event->is_response) {
		reuse->response_ns = event->time_ns;
		return event->word == UNKNOWN_WORD ? REUSE_NONE : reuse_note_ack(reuse, event);
	}
	may_start = event->psn != reuse->next_psn && reuse->has_requests &&
		    event->place & PLACE_FIRST && reuse_follows_pause(reuse, event);
	reuse->has_requests = true;
	reuse->request_ns = event->time_ns;
	reuse->next_psn = (event->psn + 1) & HWCNT_PSN_MASK;
	return may_start ? REUSE_MAY_START : REUSE_NONE;
}

#endif
