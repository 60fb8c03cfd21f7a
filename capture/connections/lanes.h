/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * With captures from several places, a connection is followed as it passed the one that is nearest
 * to its requester. That one sees each request first, and each response last. Empty when zeroed.
 */
#ifndef CONNECTIONS_LANES_H
#define CONNECTIONS_LANES_H

#include "event.h"

struct lanes {
	u64 far; /* a bit for each lane that shows copies of the requests */
	u8 latest; /* of the latest request that was no copy */
	bool has_near_responses;
};

static inline u64 lane_bit(const struct event *event)
{
	return 1ull << event->lane % 64;
}

static inline void lanes_note_request(struct lanes *lanes, const struct event *request)
{
	if (request->is_copy) {
		lanes->far |= lane_bit(request);
		return;
	}
	/* One alone may have been missed nearer by. More mean that the nearer capture has ended. */
	if (request->lane == lanes->latest)
		lanes->far &= ~lane_bit(request);
	lanes->latest = request->lane;
}

static inline bool lanes_is_far(const struct lanes *lanes, const struct event *response)
{
	return lanes->far & lane_bit(response);
}

/* Returns whether to follow it. The far ones serve where the near capture has none. */
static inline bool lanes_take_response(struct lanes *lanes, const struct event *response)
{
	if (lanes_is_far(lanes, response))
		return !response->is_copy && (!response->is_covered || !lanes->has_near_responses);
	lanes->has_near_responses = true;
	return !response->is_copy || lanes->far;
}

#endif
