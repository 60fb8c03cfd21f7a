// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Each response names a PSN, and only those who had sent that PSN by then are candidates. The
 * answerers with the fewest go first, and each pairing takes a candidate from the others.
 */
#include <stdint.h>
#include <sys/param.h>

#include "by_psn.h"

#define MOST_CLAIMS_OF_A_HOLE 64
#define MOST_TRIALS 64
#define MOST_CLUES 16
#define ROUNDS 8
#define NONE UINT32_MAX

/* An asker had sent a PSN by the time of an event. */
struct claim {
	u32 psn;
	u32 index;
	u32 asker;
	u32 earlier; /* the claim before, or an earlier one if those between are spent */
};

/* The claims that an answerer's most telling response leaves. */
struct lead {
	u32 answerer;
	u32 start, end;
};

struct search {
	const struct hearing *hearing;
	LIST_OF(struct claim) claims;
};

static void add_claims(struct search *search, u32 asker)
{
	const struct witness *witness = &search->hearing->askers[asker];
	u32 highest = search->hearing->events[witness->indexes[0]].psn - 1;
	bool follows_read = false;

	for (u32 i = 0; i < witness->count; i++) {
		const struct event *request = &search->hearing->events[witness->indexes[i]];
		s32 ahead = hwcnt_psn_distance(request->psn, highest);
		s32 count = follows_read ? MIN(ahead, 1) : MIN(ahead, MOST_CLAIMS_OF_A_HOLE);

		if (ahead <= 0)
			continue;
		highest = request->psn;
		follows_read = request->operation == OPERATION_READ;
		for (s32 back = 0;
		     back < count && MAKE_ROOM(search->hearing->memory, &search->claims); back++)
			search->claims.items[search->claims.count++] =
				(struct claim){ (highest - back) & HWCNT_PSN_MASK,
						witness->indexes[i], asker, 0 };
	}
}

static int compare_claims(const void *a, const void *b)
{
	const struct claim *first = a, *second = b;

	return (int)first->psn - (int)second->psn ?: (int)first->index - (int)second->index;
}

static u32 count_claims_below(const struct search *search, u32 psn, u32 index)
{
	const struct claim key = { psn, index, 0, 0 };
	u32 low = 0, high = search->claims.count;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (compare_claims(&search->claims.items[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct lead find_lead(const struct search *search, u32 answerer)
{
	const struct witness *witness = &search->hearing->answerers[answerer];
	u32 step = witness->count / MOST_CLUES + 1;
	struct lead best = { answerer, 0, 0 };

	for (s64 i = (s64)witness->count - 1; i >= 0; i -= step) {
		u32 index = witness->indexes[i], psn, start, end;
		const struct event *response = &search->hearing->events[index];

		/* The rest of a read's responses have PSNs that no request has had. */
		while (!(response->place & PLACE_FIRST) && i > 0)
			response = &search->hearing->events[index = witness->indexes[--i]];
		/* What a sequence NAK names may never have been seen, but a later one was. */
		psn = (response->psn + (event_syndrome(response) == SYNDROME_SEQUENCE)) &
		      HWCNT_PSN_MASK;
		start = count_claims_below(search, psn, 0);
		end = count_claims_below(search, psn, index);
		if (start < end && (!best.end || end - start < best.end - best.start))
			best = (struct lead){ answerer, start, end };
	}
	return best;
}

static int compare_leads(const void *a, const void *b)
{
	const struct lead *first = a, *second = b;

	return (int)(first->end - first->start) - (int)(second->end - second->start) ?:
		       (int)first->answerer - (int)second->answerer;
}

/* The last claim up to @at whose asker is unpaired, or NONE. */
static u32 skip_spent(const struct search *search, u32 at)
{
	struct claim *claims = search->claims.items;
	u32 live = at;

	while (live != NONE && search->hearing->askers[claims[live].asker].end->peer)
		live = claims[live].earlier;
	while (at != live) {
		u32 earlier = claims[at].earlier;

		claims[at].earlier = live;
		at = earlier;
	}
	return live;
}

static bool follow_lead(const struct search *search, const struct lead *lead, u32 slack)
{
	const struct hearing *hearing = search->hearing;
	const struct witness *answerer = &hearing->answerers[lead->answerer];
	u32 possible = 0, confirmed = 0, trials = 0;
	struct end *last_possible = NULL, *last_confirmed = NULL;

	if (answerer->end->peer)
		return false;
	for (u32 at = skip_spent(search, lead->end - 1); at != NONE && at >= lead->start;
	     at = skip_spent(search, at - 1)) {
		const struct witness *asker = &hearing->askers[search->claims.items[at].asker];

		if (++trials > MOST_TRIALS || confirmed > 1)
			return false;
		if (asker->end == answerer->end || !could_answer(hearing, answerer, asker, slack))
			continue;
		possible++;
		last_possible = asker->end;
		if (counts_its_messages(hearing, answerer, asker)) {
			confirmed++;
			last_confirmed = asker->end;
		}
	}
	if (possible != 1 && confirmed != 1)
		return false;
	ends_pair(answerer->end, possible == 1 ? last_possible : last_confirmed, PAIRED_BY_PSN);
	return true;
}

static void follow_leads(const struct search *search)
{
	const struct hearing *hearing = search->hearing;
	struct lead *leads =
		memory_check(hearing->memory, calloc(hearing->answerer_count, sizeof(*leads)));
	u32 count = 0;

	if (!leads)
		return;
	for (u32 i = 0; i < hearing->answerer_count; i++) {
		if (hearing->answerers[i].end->peer)
			continue;
		leads[count] = find_lead(search, i);
		count += leads[count].end != 0;
	}
	qsort(leads, count, sizeof(*leads), compare_leads);
	/* Only once nothing else fits is the capture taken to have missed a request. */
	for (u32 slack = 0; slack <= CAPTURE_SLACK; slack += CAPTURE_SLACK) {
		bool has_paired = true;

		for (int round = 0; round < ROUNDS && has_paired; round++) {
			has_paired = false;
			for (u32 i = 0; i < count; i++)
				has_paired |= follow_lead(search, &leads[i], slack);
		}
	}
	free(leads);
}

void pair_by_psn(const struct hearing *hearing)
{
	struct search search = { .hearing = hearing };

	if (hearing->asker_count == 1 && hearing->answerer_count == 1) {
		struct end *asker = hearing->askers->end, *answerer = hearing->answerers->end;

		if (!asker->peer && !answerer->peer && asker != answerer &&
		    could_answer(hearing, hearing->answerers, hearing->askers, CAPTURE_SLACK))
			ends_pair(answerer, asker, PAIRED_BY_PSN);
		return;
	}
	for (u32 i = 0; i < hearing->asker_count; i++)
		if (!hearing->askers[i].end->peer)
			add_claims(&search, i);
	if (search.claims.count) {
		qsort(search.claims.items, search.claims.count, sizeof(struct claim),
		      compare_claims);
		for (u32 i = 0; i < search.claims.count; i++)
			search.claims.items[i].earlier = i - 1;
		follow_leads(&search);
	}
	free(search.claims.items);
}
