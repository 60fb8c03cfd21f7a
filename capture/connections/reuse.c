// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "reuse.h"

static void take_request(struct event *events, u32 index)
{
	const struct event *request = &events[index];
	struct reuse *reuse = &request->end->reuse;

	/* The new connection's own retries do not move its start. */
	if (request->reuse == REUSE_MAY_START &&
	    (!reuse->candidate || events[reuse->candidate - 1].psn != request->psn)) {
		reuse->candidate = index + 1;
		reuse->messages = 0;
	}
	reuse->messages += request->place & PLACE_FIRST;
}

/*
 * Each message takes a PSN. A response that is repeated, as an atomic's is, also has a low MSN, but
 * that counts the messages before @first too.
 */
static bool counts_from(const struct event *first, const struct event *response)
{
	return (s32)(response->word & MSN_MASK) <=
	       hwcnt_psn_distance(response->psn, first->psn) + 1;
}

/* Returns whether it shows a new connection. */
static bool take_response(struct event *events, const struct event *response)
{
	struct reuse *reuse = &response->end->peer->reuse;
	bool is_new = reuse->candidate && response->reuse == REUSE_COUNTS_ANEW &&
		      (response->word & MSN_MASK) <= reuse->messages &&
		      counts_from(&events[reuse->candidate - 1], response);

	if (is_new)
		events[reuse->candidate - 1].reuse = REUSE_STARTS;
	if (response->word != UNKNOWN_WORD)
		reuse->candidate = 0;
	return is_new;
}

static bool mark_starts(struct event *events, u32 count)
{
	bool has_start = false;

	for (u32 i = 0; i < count; i++) {
		struct end *end = events[i].end;

		if (end->peer)
			end->reuse.candidate = end->peer->reuse.candidate = 0;
	}
	for (u32 i = 0; i < count; i++) {
		if (!events[i].end->peer || events[i].is_copy)
			continue;
		if (events[i].is_response)
			has_start |= take_response(events, &events[i]);
		else
			take_request(events, i);
	}
	return has_start;
}

/* What was noted as the packets came is the state after the latest, and so the successor's. */
static void hand_over(struct end *end, struct end *successor)
{
	successor->reuse = end->reuse;
	successor->path = end->path;
	successor->clocks = end->clocks;
	successor->latest_cnps = end->latest_cnps;
	successor->direction = end->direction;
	successor->has_packets = end->has_packets;
	successor->is_over = end->is_over;
	if (end->stream->end == end)
		end->stream->end = successor;
	end->successor = successor;
	end->latest_cnps = end->reuse.candidate = 0;
}

static void split(struct streams *streams, struct memory *memory, struct end *end)
{
	struct end *forth = streams_add_end(streams, memory, end->stream);
	struct end *back = streams_add_end(streams, memory, end->peer->stream);

	if (!forth || !back)
		return;
	hand_over(end, forth);
	hand_over(end->peer, back);
	ends_pair(forth, back, end->pairing == PAIRED_BY_CM ? PAIRED_BY_PSN : end->pairing);
}

/* It shortens the chain, so that many connections in a row take linear time. */
static struct end *last_successor(struct end *end)
{
	struct end *last = end;

	while (last->successor)
		last = last->successor;
	if (last != end)
		end->successor = last;
	return last;
}

void split_reused_ends(struct streams *streams, struct memory *memory, struct event *events,
		       u32 count)
{
	if (!mark_starts(events, count))
		return;
	for (u32 i = 0; i < count; i++) {
		struct event *event = &events[i];
		struct end *end = last_successor(event->end);

		/* With no request yet, the requests of the other way have just started it. */
		if (event->reuse == REUSE_STARTS && end->requests.is_used) {
			split(streams, memory, end);
			end = last_successor(end);
		}
		if (event->reuse == REUSE_STARTS)
			event->reuse = REUSE_NONE;
		if (end == event->end)
			continue;
		event->end->waiting--;
		end->waiting++;
		event->end = end;
		end_note(end, event);
	}
}

bool reuse_is_open(const struct end *end, u32 index)
{
	u32 own = end->reuse.candidate, peers = end->peer->reuse.candidate;

	return (own && index + 1 >= own) || (peers && index + 1 >= peers);
}
