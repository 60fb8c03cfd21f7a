// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A queue only ever adds delay, so the clocks show in the lower envelope of each direction's
 * delays. The drift is that which brings the delays closest to their envelopes. The offset lies
 * halfway between the two, as in NTP.
 */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "fit.h"

/* Each of two clocks may be slewed by 500 ppm. */
#define STEEPEST_SLOPE 1e-3
#define SEARCH_STEPS 40
#define COARSEST_TIME_NS 1000
#define OUTLIER_NS 100000
#define PARTS 8

/* Indexed by whether the sign is positive. */
struct envelopes {
	double lowest[2];
	double sum[2];
	size_t count[2];
};

static double since(const struct match *match, const struct match *origin)
{
	return (double)(s64)(match->b->time_ns - origin->b->time_ns);
}

/* How much later a saw it than b, beyond that of @origin. Years would not fit a double. */
static double lag(const struct match *match, const struct match *origin)
{
	return (double)(s64)(match->a->time_ns - match->b->time_ns -
			     (origin->a->time_ns - origin->b->time_ns));
}

static int compare_times(const void *first, const void *second)
{
	const struct sample *a = ((const struct match *)first)->b;
	const struct sample *b = ((const struct match *)second)->b;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (a > b) - (a < b);
}

static int compare_hosts(const void *first, const void *second)
{
	const struct match *a = first, *b = second;

	if (a->b->identity.hosts != b->b->identity.hosts)
		return a->b->identity.hosts < b->b->identity.hosts ? -1 : 1;
	return compare_times(first, second);
}

static struct envelopes measure(const struct match *matches, size_t count,
				const struct match *origin, double slope)
{
	struct envelopes found = { .lowest = { INFINITY, INFINITY } };

	for (const struct match *each = matches; each < matches + count; each++) {
		double delay = each->sign * (lag(each, origin) - slope * since(each, origin));
		bool side = each->sign > 0;

		if (!each->sign)
			continue;
		found.lowest[side] = MIN(found.lowest[side], delay);
		found.sum[side] += delay;
		found.count[side]++;
	}
	return found;
}

static double queueing(struct envelopes envelopes)
{
	double sum = 0;

	for (int side = 0; side < 2; side++)
		if (envelopes.count[side])
			sum += envelopes.sum[side] -
			       envelopes.lowest[side] * (double)envelopes.count[side];
	return sum / (double)MAX(envelopes.count[0] + envelopes.count[1], 1);
}

/* The queueing is convex in the slope, so halving finds its least. */
static double find_slope(const struct match *matches, size_t count)
{
	double low = -STEEPEST_SLOPE, high = STEEPEST_SLOPE;

	for (int step = 0; step < SEARCH_STEPS; step++) {
		double middle = (low + high) / 2, reach = (high - low) / 32;

		if (queueing(measure(matches, count, matches, middle - reach)) <
		    queueing(measure(matches, count, matches, middle + reach)))
			high = middle + reach;
		else
			low = middle - reach;
	}
	return (low + high) / 2;
}

/* Neighbours in time are compared, since drift and steps hardly come between them. */
static bool orient_hosts(struct match *matches, size_t count)
{
	bool has_both = false;
	long votes = 0;

	for (size_t i = 1; i < count; i++) {
		bool is_upward = matches[i].b->identity.is_upward;
		double later = lag(&matches[i], &matches[i - 1]);

		if (is_upward == matches[i - 1].b->identity.is_upward)
			continue;
		has_both = true;
		if (later != 0)
			votes += (later > 0) == is_upward ? 1 : -1;
	}
	for (size_t i = 0; i < count; i++) {
		matches[i].sign = 0;
		if (has_both)
			matches[i].sign = matches[i].b->identity.is_upward == (votes > 0) ? 1 : -1;
	}
	return has_both;
}

/* The sender has the higher TTL. Failing that, most delays are near the shortest. */
static void orient_one_way(struct match *matches, size_t count)
{
	int hops = matches->b->identity.ttl - matches->a->identity.ttl;
	double queued[2];

	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < count; i++)
			matches[i].sign = side ? 1 : -1;
		queued[side] =
			queueing(measure(matches, count, matches, find_slope(matches, count)));
	}
	if (hops < 0 || (!hops && queued[0] <= queued[1]))
		for (size_t i = 0; i < count; i++)
			matches[i].sign = -1;
}

void fit_orient(struct match *matches, size_t count)
{
	size_t busiest = 0, most = 0, end;
	bool has_both = false;

	qsort(matches, count, sizeof(*matches), compare_hosts);
	for (size_t start = 0; start < count; start = end) {
		for (end = start + 1; end < count && matches[end].b->identity.hosts ==
							     matches[start].b->identity.hosts;)
			end++;
		has_both |= orient_hosts(matches + start, end - start);
		if (end - start > most) {
			busiest = start;
			most = end - start;
		}
	}
	if (!has_both)
		orient_one_way(matches + busiest, most);
	qsort(matches, count, sizeof(*matches), compare_times);
}

static double find_wander(const struct match *matches, size_t count, double slope, bool side)
{
	double lowest = INFINITY, highest = -INFINITY;

	for (size_t part = 0; part < PARTS; part++) {
		size_t start = count * part / PARTS, end = count * (part + 1) / PARTS;
		struct envelopes found = measure(matches + start, end - start, matches, slope);

		if (found.count[side]) {
			lowest = MIN(lowest, found.lowest[side]);
			highest = MAX(highest, found.lowest[side]);
		}
	}
	return highest - lowest;
}

/* A drift is believed only if it stands out from the queueing and from the times' resolution. */
static bool is_negligible(const struct match *matches, size_t count, double slope)
{
	struct envelopes level = measure(matches, count, matches, 0);
	double effect = fabs(slope * since(&matches[count - 1], matches));

	return effect <= COARSEST_TIME_NS ||
	       (effect < queueing(level) / 4 && level.lowest[0] + level.lowest[1] > 0);
}

/* Times from a damaged file may be as far apart as 64 bits allow. */
static s64 to_ns(double value)
{
	return (s64)MAX(-0x1p62, MIN(value, 0x1p62));
}

struct fit fit_clocks(const struct match *matches, size_t count)
{
	double slope = find_slope(matches, count), middle = 0, longest = 0;
	struct fit fit = { .span_ns = since(&matches[count - 1], matches) };
	struct envelopes found;

	if (is_negligible(matches, count, slope))
		slope = 0;
	found = measure(matches, count, matches, slope);
	fit.scarcer = MIN(found.count[0], found.count[1]);
	fit.queueing_ns = queueing(found);
	if (fit.scarcer) {
		fit.round_trip_ns = found.lowest[0] + found.lowest[1];
		middle = (found.lowest[1] - found.lowest[0]) / 2;
	} else if (found.count[0] || found.count[1]) {
		fit.wander_ns = find_wander(matches, count, slope, found.count[1]);
		middle = found.count[1] ? found.lowest[1] : -found.lowest[0];
	}
	for (const struct match *each = matches; each < matches + count; each++)
		longest = MAX(longest,
			      fabs(lag(each, matches) - slope * since(each, matches) - middle));
	fit.longest_delay_ns = to_ns(longest);
	fit.map = (struct clock_map){ matches->b->time_ns,
				      matches->a->time_ns - matches->b->time_ns + to_ns(middle),
				      slope };
	return fit;
}

/* The first with the same sign, from @reach away on. */
static const struct match *neighbour(const struct match *matches, size_t count, size_t index,
				     long reach)
{
	size_t at = index + reach;

	for (long tries = 4 * labs(reach) + 64; tries && at < count; tries--) {
		if (matches[at].sign == matches[index].sign)
			return &matches[at];
		at += reach < 0 ? -1 : 1;
	}
	return NULL;
}

/* Such a match is of a packet and its resend. A step has like delays on one side, and stays. */
void fit_drop_outliers(struct match *matches, size_t count)
{
	long reach = (long)count / 100 + 2;

	for (size_t i = 0; i < count; i++) {
		const struct match *before = neighbour(matches, count, i, -reach);
		const struct match *after = neighbour(matches, count, i, reach);
		struct match *match = &matches[i];

		if (before && after && match->sign * lag(before, match) > OUTLIER_NS &&
		    match->sign * lag(after, match) > OUTLIER_NS)
			match->sign = 0;
	}
}
