// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "timing.h"

/* One sender's requests pass one CPU, so their times are in better order than a whole capture's. */
#define MOST_DISORDER_NS (10 * NS_PER_MS)
/* A QP's timeout is 4.096 us times a power of two. Lower powers are too close to common periods. */
#define TIMEOUT_UNIT_NS 4096ull
#define LOWEST_TIMEOUT 14
#define HIGHEST_TIMEOUT 22
/* Programs seldom ask for a timeout below 8, which is 1.05 ms. */
#define SHORTEST_SILENCE_NS (TIMEOUT_UNIT_NS << 8)
/* A requester that takes longer to go on has paused, and is not just far away. */
#define LONGEST_WAY_NS NS_PER_MS
/* The capture is at the end that answers so many times sooner than the other. */
#define NEARER 4
/* At the responder too, a request can come just after an ACK by chance. */
#define FEWEST_WAITS 4

void timing_start(struct timing *timing, u64 time_ns)
{
	timing->first_ns = timing->last_ns = timing->last_request_ns = time_ns;
}

void timing_release(struct timing *timing)
{
	free(timing->rtt.buckets.items);
	free(timing->read_first.buckets.items);
	free(timing->read_last.buckets.items);
}

/*
 * Requests keep their distances. A response of another clock follows at once on what came before.
 */
u64 timing_correct(struct timing *timing, const struct event *event)
{
	u64 time_ns = event->time_ns + timing->clock_shift_ns;
	bool goes_back =
		!event->is_response && elapsed(time_ns, timing->last_request_ns) > MOST_DISORDER_NS;

	if (!goes_back && !is_clock_jump(timing->last_ns, time_ns))
		return time_ns;
	timing->has_jumped = true;
	if (!event->is_response)
		timing->clock_shift_ns += timing->last_ns - time_ns;
	return timing->last_ns;
}

static bool is_qp_timeout(u64 ns)
{
	for (int power = LOWEST_TIMEOUT; power <= HIGHEST_TIMEOUT; power++) {
		u64 timeout = TIMEOUT_UNIT_NS << power;

		if (ns >= timeout - timeout / 200 && ns <= timeout + timeout / 64)
			return true;
	}
	return false;
}

static u64 least_latency_ns(const struct timing *timing)
{
	u64 least = timing->rtt.buckets.count ? timing->rtt.min : UINT64_MAX;

	return timing->read_first.buckets.count ? MIN(least, timing->read_first.min) : least;
}

void timing_note_pause(struct timing *timing, u64 time_ns, bool is_all_acknowledged)
{
	u64 ns = elapsed(timing->last_ns, time_ns), latency_ns;

	if (ns >= SHORTEST_SILENCE_NS) {
		timing->silences.count++;
		timing->silences.ns += ns;
		if (is_qp_timeout(ns)) {
			timing->silences.like_timeouts++;
			timing->silences.like_timeouts_ns += ns;
		}
	}
	if (!is_all_acknowledged || timing->waits == UINT32_MAX)
		return;
	latency_ns = least_latency_ns(timing);
	timing->waits++;
	timing->short_waits += ns <= latency_ns / NEARER;
	timing->long_waits += ns / NEARER >= latency_ns && ns <= LONGEST_WAY_NS;
}

/* A resent request gives no sample, since nothing tells which copy is being answered. */
void timing_measure(struct timing *timing, struct memory *memory, struct sent_request *request,
		    const struct event *response, s64 psn)
{
	bool is_read = response->operation == OPERATION_READ;
	u64 ns;

	if (!request || !request->is_seen || request->was_resent || request->was_answered ||
	    request->is_read != is_read)
		return;
	if (request->psn != (u32)psn && (!is_read || response->place & PLACE_FIRST)) {
		/* This starts the answer to a later read, which was not seen. */
		request->was_answered |= is_read;
		return;
	}
	ns = elapsed(request->time_ns, response->time_ns);
	if (is_read && response->place & PLACE_FIRST)
		histogram_add(&timing->read_first, memory, ns);
	if (response->place & PLACE_LAST) {
		histogram_add(is_read ? &timing->read_last : &timing->rtt, memory, ns);
		request->was_answered = true;
	}
}

/*
 * A request's answer takes the way to the responder and back. The requester's reaction to an answer
 * takes the other way, and the program's own time unless that answer is a NAK.
 */
static enum vantage find_vantage(const struct timing *timing, u64 reaction_ns)
{
	u64 latency_ns = least_latency_ns(timing);

	if (latency_ns == UINT64_MAX)
		return VANTAGE_UNKNOWN;
	if (reaction_ns && reaction_ns <= latency_ns / NEARER)
		return VANTAGE_REQUESTER;
	if (reaction_ns)
		return reaction_ns / NEARER >= latency_ns ? VANTAGE_RESPONDER : VANTAGE_UNKNOWN;
	if (timing->short_waits > timing->waits / 2 && timing->short_waits >= FEWEST_WAITS)
		return VANTAGE_REQUESTER;
	if (timing->long_waits > timing->waits / 2 && !timing->short_waits)
		return VANTAGE_RESPONDER;
	return VANTAGE_UNKNOWN;
}

void timing_describe(const struct timing *timing, u64 reaction_ns, struct connection *connection)
{
	connection->last_ns = timing->last_ns;
	connection->rtt = histogram_summarize(&timing->rtt);
	connection->read_first = histogram_summarize(&timing->read_first);
	connection->read_last = histogram_summarize(&timing->read_last);
	connection->vantage = find_vantage(timing, reaction_ns);
	connection->silences = timing->silences;
}
