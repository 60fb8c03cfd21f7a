// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Each response names a PSN, and only those who had sent that PSN by then are candidates. The
 * responders with the fewest go first, and each pairing takes a candidate from the others.
 */
#include <stdint.h>
#include <sys/param.h>

#include "by_psn.h"

#define MOST_PSNS_OF_A_GAP 64
#define MOST_TRIALS 64
#define MOST_SAMPLES 16
#define ROUNDS 8
#define NONE UINT32_MAX

/* A requester had sent a PSN by the time of an event. */
struct sent_psn {
	u32 psn;
	u32 index;
	u32 requester;
	u32 earlier; /* the entry before, or an earlier one if those between are of paired ends */
};

/* The entries for the PSN of a responder's response that has the fewest. */
struct candidates {
	u32 responder;
	u32 start, end;
};

struct search {
	const struct pairing_group *group;
	LIST_OF(struct sent_psn) sent;
};

static void add_sent_psns(struct search *search, u32 requester)
{
	const struct event_list *list = &search->group->requesters[requester];
	u32 highest = search->group->events[list->indexes[0]].psn - 1;
	bool follows_read = false;

	for (u32 i = 0; i < list->count; i++) {
		const struct event *request = &search->group->events[list->indexes[i]];
		s32 ahead = hwcnt_psn_distance(request->psn, highest);
		s32 count = follows_read ? MIN(ahead, 1) : MIN(ahead, MOST_PSNS_OF_A_GAP);

		if (ahead <= 0)
			continue;
		highest = request->psn;
		follows_read = request->operation == OPERATION_READ;
		for (s32 back = 0; back < count && MAKE_ROOM(search->group->memory, &search->sent);
		     back++)
			search->sent.items[search->sent.count++] =
				(struct sent_psn){ (highest - back) & HWCNT_PSN_MASK,
						   list->indexes[i], requester, 0 };
	}
}

static int compare_sent_psns(const void *a, const void *b)
{
	const struct sent_psn *first = a, *second = b;

	return (int)first->psn - (int)second->psn ?: (int)first->index - (int)second->index;
}

static u32 count_sent_below(const struct search *search, u32 psn, u32 index)
{
	const struct sent_psn key = { psn, index, 0, 0 };
	u32 low = 0, high = search->sent.count;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (compare_sent_psns(&search->sent.items[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct candidates find_candidates(const struct search *search, u32 responder)
{
	const struct event_list *list = &search->group->responders[responder];
	u32 step = list->count / MOST_SAMPLES + 1;
	struct candidates best = { responder, 0, 0 };

	for (s64 i = (s64)list->count - 1; i >= 0; i -= step) {
		u32 index = list->indexes[i], psn, start, end;
		const struct event *response = &search->group->events[index];

		/* The rest of a read's responses have PSNs that no request has had. */
		while (!(response->place & PLACE_FIRST) && i > 0)
			response = &search->group->events[index = list->indexes[--i]];
		/* What a sequence NAK names may never have been seen, but a later one was. */
		psn = (response->psn + (event_syndrome(response) == HWCNT_SYNDROME_SEQUENCE)) &
		      HWCNT_PSN_MASK;
		start = count_sent_below(search, psn, 0);
		end = count_sent_below(search, psn, index);
		if (start < end && (!best.end || end - start < best.end - best.start))
			best = (struct candidates){ responder, start, end };
	}
	return best;
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidates *first = a, *second = b;

	return (int)(first->end - first->start) - (int)(second->end - second->start) ?:
		       (int)first->responder - (int)second->responder;
}

/* The last entry up to @at whose requester is unpaired, or NONE. */
static u32 skip_paired(const struct search *search, u32 at)
{
	struct sent_psn *sent = search->sent.items;
	u32 live = at;

	while (live != NONE && search->group->requesters[sent[live].requester].end->peer)
		live = sent[live].earlier;
	while (at != live) {
		u32 earlier = sent[at].earlier;

		sent[at].earlier = live;
		at = earlier;
	}
	return live;
}

static bool pair_if_unique(const struct search *search, const struct candidates *candidates,
			   u32 slack)
{
	const struct pairing_group *group = search->group;
	const struct event_list *responder = &group->responders[candidates->responder];
	u32 possible = 0, confirmed = 0, trials = 0;
	struct end *last_possible = NULL, *last_confirmed = NULL;

	if (responder->end->peer)
		return false;
	for (u32 at = skip_paired(search, candidates->end - 1);
	     at != NONE && at >= candidates->start; at = skip_paired(search, at - 1)) {
		const struct event_list *requester =
			&group->requesters[search->sent.items[at].requester];

		if (++trials > MOST_TRIALS || confirmed > 1)
			return false;
		if (requester->end == responder->end ||
		    !could_answer(group, responder, requester, slack))
			continue;
		possible++;
		last_possible = requester->end;
		if (counts_its_messages(group, responder, requester)) {
			confirmed++;
			last_confirmed = requester->end;
		}
	}
	if (possible != 1 && confirmed != 1)
		return false;
	ends_pair(responder->end, possible == 1 ? last_possible : last_confirmed, PAIRED_BY_PSN);
	return true;
}

static void pair_all(const struct search *search)
{
	const struct pairing_group *group = search->group;
	struct candidates *all =
		memory_check(group->memory, calloc(group->responder_count, sizeof(*all)));
	u32 count = 0;

	if (!all)
		return;
	for (u32 i = 0; i < group->responder_count; i++) {
		if (group->responders[i].end->peer)
			continue;
		all[count] = find_candidates(search, i);
		count += all[count].end != 0;
	}
	qsort(all, count, sizeof(*all), compare_candidates);
	/* Only once nothing else fits is the capture taken to have missed a request. */
	for (u32 slack = 0; slack <= CAPTURE_SLACK; slack += CAPTURE_SLACK) {
		bool has_paired = true;

		for (int round = 0; round < ROUNDS && has_paired; round++) {
			has_paired = false;
			for (u32 i = 0; i < count; i++)
				has_paired |= pair_if_unique(search, &all[i], slack);
		}
	}
	free(all);
}

void pair_by_psn(const struct pairing_group *group)
{
	struct search search = { .group = group };

	if (group->requester_count == 1 && group->responder_count == 1) {
		struct end *requester = group->requesters->end, *responder = group->responders->end;

		if (!requester->peer && !responder->peer && requester != responder &&
		    could_answer(group, group->responders, group->requesters, CAPTURE_SLACK))
			ends_pair(responder, requester, PAIRED_BY_PSN);
		return;
	}
	for (u32 i = 0; i < group->requester_count; i++)
		if (!group->requesters[i].end->peer)
			add_sent_psns(&search, i);
	if (search.sent.count) {
		qsort(search.sent.items, search.sent.count, sizeof(struct sent_psn),
		      compare_sent_psns);
		for (u32 i = 0; i < search.sent.count; i++)
			search.sent.items[i].earlier = i - 1;
		pair_all(&search);
	}
	free(search.sent.items);
}
