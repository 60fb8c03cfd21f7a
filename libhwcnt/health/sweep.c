// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "sweep.h"
#include "absences.h"
#include "cable_counts.h"
#include "cable_rates.h"
#include "congestion.h"
#include "tiers.h"
#include "uplinks.h"

static const struct diagnosis inactive = {
	KIND_port_down, "unknown",
	"The cable works. Unless a node is just starting, check that a subnet manager runs, and look in its log for this port."
};

static bool is_silent(const struct hwcnt_device *device)
{
	return device->node.silence && !awaits_manager(device);
}

/* It is one subnet manager that leaves them all so. */
static void judge_states(const struct review *review)
{
	struct cable_list waiting = {};
	const struct hwcnt_device *far;
	struct subject subject;

	FOR_EACH_LINK(end, review->now)
		if (!port_is_active(end) && end->peer && !is_silent(end->device) &&
		    !is_silent(end->peer->device) && is_judged(review, end))
			cable_list_add(&waiting, end);
	if (!waiting.count)
		return;
	subject = review_subject(review, waiting.first);
	far = waiting.first->peer->device;
	if (waiting.count > 1)
		report(&subject, HWCNT_CRITICAL, &inactive,
		       "the link is up, and its state is %s; %zu links are not active, and among the others: %s",
		       waiting.first->state ?: "unknown", waiting.count, waiting.others);
	else /* The link of every host is so for a moment as it starts. */
		report(&subject, far->node.is_switch ? HWCNT_CRITICAL : HWCNT_WARNING, &inactive,
		       "the link is up, and its state is %s", waiting.first->state ?: "unknown");
}

static void judge_with_growth(const struct review *review)
{
	unsigned int *tiers = find_tiers(review->now);

	if (!tiers) {
		review->findings->out_of_memory = true;
		return;
	}
	judge_states(review);
	judge_cable_rates(review, tiers);
	judge_cable_counts(review);
	judge_absences(review);
	judge_uplinks(review, tiers);
	judge_congestion(review);
	free(tiers);
}

void judge_sweeps(const struct review *sweeps)
{
	struct hwcnt_snapshot *growth = NULL;
	struct review review = *sweeps;

	if (review.before && hwcnt_snapshot_diff(review.before, review.now, &growth)) {
		review.findings->out_of_memory = true;
		return;
	}
	review.growth = growth;
	judge_with_growth(&review);
	hwcnt_snapshot_free(growth);
}
