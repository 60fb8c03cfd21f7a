// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "sweep.h"
#include "absences.h"
#include "congestion.h"
#include "counts.h"
#include "links.h"

static const struct diagnosis inactive = {
	KIND_port_down, "switch",
	"The cable works. Check that a subnet manager runs, and look in its log for this port."
};
static const struct diagnosis incomparable = {
	KIND_unreadable, "host", "Save a new sweep, to have this port's growth judged from then on."
};

static bool are_alike(const struct hwcnt_device *a, const struct hwcnt_device *b)
{
	if (a->node.is_switch || b->node.is_switch)
		return a->node.is_switch == b->node.is_switch;
	return !strcmp(a->hardware.model ?: "", b->hardware.model ?: "");
}

/*
 * A cable's twins at one end are that switch's other cables to switches, or to the same model of
 * adapter. Returns false if they do not mostly beat it. Lowers @norm to the least of those that do.
 */
static bool is_outdone_at(const struct hwcnt_port *end, struct norm *norm, size_t *witnesses)
{
	size_t twins = 0, faster = 0;

	if (!end->device->node.is_switch)
		return true;
	FOR_EACH(twin, end->device->ports, end->device->port_count) {
		if (twin == end || !twin->peer || !are_alike(twin->peer->device, end->peer->device))
			continue;
		twins++;
		if (twin->rate_bps <= end->rate_bps)
			continue;
		faster++;
		if (!norm->rate_bps || twin->rate_bps < norm->rate_bps)
			*norm = (struct norm){ twin, twin->rate_bps, twin->lanes };
	}
	*witnesses += faster;
	return !twins || 2 * faster > twins;
}

/* Tiers may differ by design, and then a cable is like its twins at one end at least. */
static struct norm norm_of(const struct hwcnt_port *end)
{
	struct norm norm = {};
	size_t witnesses = 0;

	if (end->peer && is_outdone_at(end, &norm, &witnesses) &&
	    is_outdone_at(end->peer, &norm, &witnesses) && witnesses > 1)
		return norm;
	return (struct norm){};
}

/* Raises @past to what the cable at @end had in @sweep. */
static void recall_rate(struct past *past, const struct hwcnt_snapshot *sweep,
			const struct hwcnt_port *end)
{
	const struct hwcnt_port *earlier = port_in(sweep, end);

	if (earlier && earlier->rate_bps > past->rate_bps &&
	    earlier->attachment.peer_guid == end->attachment.peer_guid)
		*past = (struct past){ true, earlier->rate_bps, earlier->lanes };
}

static void judge_link(const struct review *review, const struct hwcnt_port *end)
{
	struct subject subject = review_subject(review, end);
	const struct norm norm = norm_of(end);
	struct past past = {};

	recall_rate(&past, review->baseline, end);
	recall_rate(&past, review->before, end);
	if (end->peer && !subject.terms.values[EXPECT_RATE] &&
	    !subject.terms.values[EXPECT_WIDTH]) {
		const struct subject other = review_subject(review, end->peer);

		if (other.terms.values[EXPECT_RATE] || other.terms.values[EXPECT_WIDTH])
			subject = other;
	}
	if (port_is_active(end))
		judge_rate(&subject, end, &past, &norm);
	else if (end->peer && !end->device->node.silence && !end->peer->device->node.silence)
		report(&subject, HWCNT_CRITICAL, &inactive, "the link is up, and its state is %s",
		       end->state ?: "unknown");
}

static void judge_end(const struct review *review, const struct hwcnt_port *end)
{
	const struct hwcnt_port *growth = port_in(review->growth, end);
	const struct hwcnt_port *earlier = port_in(review->before, end);
	struct subject subject = review_subject(review, end);
	struct hwcnt_coverage *coverage = &review->findings->coverage;

	if (!end->values.count) {
		coverage->unreadable++;
		return;
	}
	coverage->judged++;
	judge_saturation(&subject, &end->values);
	subject.is_total = !growth;
	if (!growth)
		judge_growth(&subject, &end->values, 0);
	else if (earlier && earlier->values.count)
		judge_growth(&subject, &growth->values, review->growth->interval_ns);
	else
		report(&subject, HWCNT_NOTE, &incomparable,
		       "the earlier sweep has no counters of this port");
}

void judge_sweep(const struct review *review)
{
	FOR_EACH_LINK(end, review->now)
	{
		if (is_unused(review, end)) {
			review->findings->coverage.unused += end->peer ? 2 : 1;
			continue;
		}
		judge_link(review, end);
		judge_end(review, end);
		if (end->peer)
			judge_end(review, end->peer);
	}
	judge_absences(review);
	judge_congestion(review);
}
