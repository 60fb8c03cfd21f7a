// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Equal packets in two files may also be a packet and its resend, or of two runs. To shift a clock
 * by those would hide a loss. What tells them apart is that a path delays both directions, while a
 * resend or a second run shifts both the same way.
 */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "fit.h"
#include "pairs.h"

/* Of one packet's owners, each is paired with so many of the first. */
#define MOST_PARTNERS 8
/* Chance does not give so many matches that agree. */
#define ENOUGH 8
/* More than a requester usually sends again at once. */
#define LONG_BURST 128
#define LONGEST_TIMEOUT_NS 60e9
/* Frames from a card's queues reach a file slightly out of order. */
#define MOST_DISORDER_NS 1000000
/* A clock that is being steered strays from a line. */
#define MOST_CROSSING_NS 20000
#define MOST_WANDER_NS 2e6
#define SHORTEST_ROUND_TRIP_NS 100

enum relation {
	RELATION_NONE,
	RELATION_FITS,
	RELATION_UNFIT,
};

struct clues {
	const struct extent *a, *b;
	struct match *matches;
	size_t count;
	double shared; /* packets, of all and not only of the samples */
	bool overlap; /* by their own clocks */
	bool has_ids; /* IP IDs that change, which a resend does not repeat */
	bool has_hops; /* a router lies between */
	bool is_firm; /* half of the smaller */
	bool is_most; /* half of the larger */
};

bool extent_follows(const struct extent *earlier, const struct extent *later)
{
	u64 shorter = MIN(earlier->last_ns - earlier->first_ns, later->last_ns - later->first_ns);

	return later->last_ns > earlier->last_ns && later->first_ns > earlier->first_ns &&
	       (later->first_ns >= earlier->last_ns ||
		earlier->last_ns - later->first_ns <= MIN(shorter / 100, MOST_DISORDER_NS));
}

static struct clues gather(struct match *matches, size_t count, const struct extent *extents)
{
	const struct extent *a = &extents[matches->a->owner], *b = &extents[matches->b->owner];
	struct clues clues = { .a = a, .b = b, .matches = matches, .count = count };
	u64 threshold = MIN(a->threshold, b->threshold);
	size_t chosen = 0, routed = 0, numbered = 0;

	for (const struct match *each = matches; each < matches + count; each++) {
		const struct packet_identity *identity = &each->a->identity;

		chosen += identity->hash <= threshold;
		routed += identity->ttl != each->b->identity.ttl;
		numbered += identity->ip_id && identity->ip_id != matches->a->identity.ip_id;
	}
	clues.shared = MAX((double)count, (double)chosen * 0x1p64 / ((double)threshold + 1));
	clues.overlap = !extent_follows(a, b) && !extent_follows(b, a);
	clues.has_ids = numbered > count / 4;
	clues.has_hops = routed > count / 2;
	clues.is_firm = clues.shared >= MIN(a->packets, b->packets) / 2;
	clues.is_most = clues.shared >= MAX(a->packets, b->packets) / 2;
	return clues;
}

static bool shows_path(const struct clues *clues, const struct fit *fit)
{
	bool is_coarse = !clues->a->has_nanoseconds || !clues->b->has_nanoseconds;

	if (!fit->scarcer)
		return false;
	/*
	 * Rounding to microseconds can hide a short path from the envelopes, but not from the mean.
	 */
	if (fit->round_trip_ns < SHORTEST_ROUND_TRIP_NS)
		return is_coarse && fit->scarcer >= ENOUGH && fit->round_trip_ns > -1100 &&
		       fit->round_trip_ns + 2 * fit->queueing_ns >= 1000;
	if (fit->scarcer >= ENOUGH)
		return true;
	return (clues->is_firm || clues->has_ids || fit->scarcer >= ENOUGH / 2) &&
	       fit->round_trip_ns >= fit->queueing_ns;
}

static bool fits_both_ways(const struct clues *clues, const struct fit *fit)
{
	if (shows_path(clues, fit))
		return true;
	return fit->round_trip_ns >= -MOST_CROSSING_NS &&
	       (clues->has_hops || (clues->overlap && (clues->is_firm || clues->has_ids)));
}

/* A clock that was set fits before and after. Two runs fit nowhere. */
static bool fits_in_part(const struct clues *clues)
{
	size_t quarter = clues->count / 4;

	for (size_t i = 0; quarter >= ENOUGH / 2 && i < 4; i++) {
		struct fit fit = fit_clocks(clues->matches + i * quarter, quarter);

		if (shows_path(clues, &fit) && fit.round_trip_ns >= fit.queueing_ns)
			return true;
	}
	return false;
}

static enum relation judge_misfit(const struct clues *clues)
{
	if (clues->count >= ENOUGH &&
	    (clues->has_hops || (clues->overlap && (clues->is_most || clues->has_ids))))
		return RELATION_UNFIT;
	return fits_in_part(clues) ? RELATION_UNFIT : RELATION_NONE;
}

static bool is_two_way(const struct extent *extent)
{
	return extent->has_direction[0] && extent->has_direction[1];
}

static enum relation judge_one_way(const struct clues *clues, const struct fit *fit)
{
	double offset_ns = fabs((double)(s64)fit->map.shift_ns);
	bool lacks_answers = is_two_way(clues->a) && is_two_way(clues->b);

	if (fit->wander_ns > MOST_WANDER_NS) {
		if (!lacks_answers && clues->is_most && clues->count >= LONG_BURST)
			return RELATION_UNFIT;
		return judge_misfit(clues);
	}
	if (clues->has_hops ||
	    (clues->overlap && (clues->has_ids || offset_ns < BELOW_ANY_TIMER_NS)))
		return RELATION_FITS;
	if (lacks_answers)
		return RELATION_NONE;
	if (clues->has_ids || (offset_ns > LONGEST_TIMEOUT_NS && clues->count >= ENOUGH))
		return RELATION_FITS;
	if (clues->overlap && clues->is_most)
		return RELATION_FITS;
	if (clues->count >= LONG_BURST &&
	    clues->shared >= MAX(clues->a->packets, clues->b->packets) / 8)
		return RELATION_FITS;
	return RELATION_NONE;
}

static enum relation judge(const struct clues *clues, struct fit *fit)
{
	fit_orient(clues->matches, clues->count);
	*fit = fit_clocks(clues->matches, clues->count);
	if (fit->scarcer ? fit->round_trip_ns < -MOST_CROSSING_NS :
			   fit->wander_ns > MOST_WANDER_NS) {
		fit_drop_outliers(clues->matches, clues->count);
		*fit = fit_clocks(clues->matches, clues->count);
	}
	if (!fit->scarcer)
		return judge_one_way(clues, fit);
	return fits_both_ways(clues, fit) ? RELATION_FITS : judge_misfit(clues);
}

/* With no @matches it only counts them. */
static size_t list_matches(const struct sample *samples, size_t count, struct match *matches)
{
	const struct sample *first = samples;
	size_t found = 0;

	for (const struct sample *b = samples; b < samples + count; b++) {
		if (b->identity.hash != first->identity.hash)
			first = b;
		for (const struct sample *a = first; a < b && a - first < MOST_PARTNERS; a++) {
			if (!tails_agree(&a->identity.tail, &b->identity.tail))
				continue;
			if (matches)
				matches[found] = (struct match){ a, b, 0 };
			found++;
		}
	}
	return found;
}

static u64 owners_of(const struct match *match)
{
	return (u64)match->a->owner << 32 | match->b->owner;
}

/* The best evidence first. */
enum repetition {
	REPETITION_NONE,
	REPETITION_EVEN, /* both saw it equally often */
	REPETITION_UNEVEN,
};

static enum repetition repetition_of(const struct match *match)
{
	if (match->a->sendings != match->b->sendings)
		return REPETITION_UNEVEN;
	return match->a->sendings == 1 ? REPETITION_NONE : REPETITION_EVEN;
}

static int compare_matches(const void *first, const void *second)
{
	const struct match *a = first, *b = second;

	if (owners_of(a) != owners_of(b))
		return owners_of(a) < owners_of(b) ? -1 : 1;
	if (repetition_of(a) != repetition_of(b))
		return repetition_of(a) < repetition_of(b) ? -1 : 1;
	return (a->a > b->a) - (a->a < b->a);
}

static int compare_pairs(const void *first, const void *second)
{
	const struct pair *a = first, *b = second;

	if (a->matches != b->matches)
		return a->matches > b->matches ? -1 : 1;
	if (a->a != b->a)
		return a->a < b->a ? -1 : 1;
	return (a->b > b->b) - (a->b < b->b);
}

/*
 * Under heavy loss, nearly every packet is sent more often than it arrives. Its first sightings may
 * then be of different sendings, but that only adds delay, as a queue does.
 */
static bool fits_despite_loss(const struct clues *clues, struct fit *fit)
{
	struct fit found;

	if (!clues->is_most && !(clues->is_firm && clues->count >= LONG_BURST))
		return false;
	if (judge(clues, &found) != RELATION_FITS || found.scarcer < ENOUGH ||
	    !shows_path(clues, &found))
		return false;
	*fit = found;
	return true;
}

/* A requester that gets no answer sends one window again and again, also across a rotation. */
static bool is_one_window(const struct clues *clues)
{
	const struct match *first = clues->matches;
	u64 apart_ns = first->a->time_ns - first->b->time_ns;

	if (clues->overlap || clues->has_ids || clues->has_hops ||
	    fabs((double)(s64)apart_ns) > LONGEST_TIMEOUT_NS)
		return false;
	for (const struct match *each = first; each < first + clues->count; each++)
		if (repetition_of(each) == REPETITION_NONE ||
		    each->a->sendings != first->a->sendings ||
		    each->b->sendings != first->b->sendings)
			return false;
	return true;
}

/* One direction's packets and nothing else, twice: nothing tells a resend from another clock. */
static bool is_ambiguous(const struct clues *clues)
{
	return clues->count >= ENOUGH && !is_two_way(clues->a) && !is_two_way(clues->b) &&
	       clues->shared >= 0.9 * MAX(clues->a->packets, clues->b->packets);
}

static void add_pair(struct pairs *pairs, struct match *matches, size_t count,
		     const struct extent *extents)
{
	struct clues all = gather(matches, count, extents);
	enum relation relation = RELATION_NONE;
	size_t once = 0, even = 0;
	struct fit fit = {};

	if (!is_two_way(all.a) && !is_two_way(all.b) && is_one_window(&all))
		return;
	for (size_t i = 0; i < count; i++) {
		once += repetition_of(&matches[i]) == REPETITION_NONE;
		even += repetition_of(&matches[i]) != REPETITION_UNEVEN;
	}
	if (even) {
		struct clues clues = gather(matches, even, extents);

		if (once >= ENOUGH && once >= even / 8)
			clues.count = once;
		relation = judge(&clues, &fit);
	}
	if ((relation != RELATION_FITS || fit.scarcer < ENOUGH) && once < count &&
	    fits_despite_loss(&all, &fit))
		relation = RELATION_FITS;
	if (relation == RELATION_NONE && is_ambiguous(&all))
		relation = RELATION_UNFIT;
	if (relation != RELATION_NONE)
		pairs->all[pairs->count++] =
			(struct pair){ .a = matches->a->owner,
				       .b = matches->b->owner,
				       .matches = count,
				       .fits = relation == RELATION_FITS,
				       .is_firm = all.is_firm,
				       .map = fit.map,
				       .longest_delay_ns = fit.longest_delay_ns };
}

bool pairs_find(const struct sample *samples, size_t count, const struct extent *extents,
		struct pairs *pairs)
{
	size_t total = list_matches(samples, count, NULL), end;
	struct match *matches = calloc(total + 1, sizeof(*matches));

	*pairs = (struct pairs){ .all = calloc(total + 1, sizeof(struct pair)) };
	if (!matches || !pairs->all) {
		free(matches);
		return false;
	}
	list_matches(samples, count, matches);
	qsort(matches, total, sizeof(*matches), compare_matches);
	for (size_t start = 0; start < total; start = end) {
		for (end = start + 1;
		     end < total && owners_of(&matches[end]) == owners_of(&matches[start]);)
			end++;
		add_pair(pairs, matches + start, end - start, extents);
	}
	qsort(pairs->all, pairs->count, sizeof(*pairs->all), compare_pairs);
	free(matches);
	return true;
}
