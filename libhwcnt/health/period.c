// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A stretch of a host's past, from the snapshots that were kept of it. */
#include "period.h"
#include "model/totals.h"
#include "tracks.h"

struct hwcnt_period {
	const struct hwcnt_policy *policy;
	struct hwcnt_snapshot *first;
	struct hwcnt_snapshot *last; /* NULL until there are two */
	struct tracks tracks;
};

struct hwcnt_period *hwcnt_period_new(const struct hwcnt_policy *policy)
{
	static const struct hwcnt_policy defaults;
	struct hwcnt_period *period = calloc(1, sizeof(*period));

	if (period)
		period->policy = policy ? policy : &defaults;
	return period;
}

void hwcnt_period_free(struct hwcnt_period *period)
{
	if (!period)
		return;
	hwcnt_snapshot_free(period->first);
	hwcnt_snapshot_free(period->last);
	tracks_free(&period->tracks);
	free(period);
}

/* @previous is NULL for the first. */
static int follow(struct tracks *tracks, const struct hwcnt_policy *policy,
		  const struct hwcnt_snapshot *previous, const struct hwcnt_snapshot *snapshot)
{
	struct hwcnt_findings *findings;
	int error = hwcnt_check(policy, tracks->lapses.best, NULL, snapshot, HWCNT_CHECK_SELECTION,
				&findings);

	if (!error)
		error = lapses_advance(&tracks->lapses, findings, previous, snapshot);
	if (error)
		return error;
	return tracks_advance(tracks, policy, snapshot);
}

static int advance(struct hwcnt_period *period, const struct hwcnt_snapshot *snapshot)
{
	const struct hwcnt_snapshot *latest = period->last ? period->last : period->first;

	if (snapshot->is_sweep)
		return -EXDEV;
	/* The sums point to the names of one reader. */
	if (snapshot->is_difference || (latest && latest->names != snapshot->names))
		return -EINVAL;
	if (latest && latest->time_ns > snapshot->time_ns)
		return -ERANGE;
	return follow(&period->tracks, period->policy, latest, snapshot);
}

int hwcnt_period_add(struct hwcnt_period *period, struct hwcnt_snapshot *snapshot, uint64_t time_ns)
{
	struct hwcnt_snapshot **slot = period->first ? &period->last : &period->first;
	int error;

	if (time_ns)
		snapshot->time_ns = time_ns;
	error = advance(period, snapshot);
	if (error) {
		hwcnt_snapshot_free(snapshot);
		return error;
	}
	hwcnt_snapshot_free(*slot);
	*slot = snapshot;
	return 0;
}

int hwcnt_period_diff(const struct hwcnt_period *period, struct hwcnt_snapshot **difference)
{
	struct hwcnt_snapshot *result;
	int error;

	if (!period->last)
		return -ENODATA;
	error = hwcnt_snapshot_diff(period->first, period->last, &result);
	if (error)
		return error;
	for (size_t i = 0; i < result->device_count; i++) {
		const struct track *track = tracks_find(&period->tracks, &period->last->devices[i]);

		if (track && track->growth && !totals_copy(&result->devices[i], track->growth)) {
			hwcnt_snapshot_free(result);
			return -ENOMEM;
		}
	}
	*difference = result;
	return 0;
}

int hwcnt_period_check(struct hwcnt_period *period, const struct hwcnt_snapshot *baseline,
		       const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		       unsigned int flags, struct hwcnt_findings **findings)
{
	const struct check_request request = { period->policy,	baseline, { before, period->first },
					       &period->tracks, now,	  .flags = flags };
	int error;

	if (flags & ~HWCNT_CHECK_SELECTION)
		return -EINVAL;
	error = advance(period, now);
	if (error)
		return error;
	return check_since(&request, findings);
}

int check_series(struct check_request request, struct hwcnt_snapshot *const *snapshots,
		 size_t count, struct hwcnt_findings **findings)
{
	static const struct hwcnt_policy defaults;
	struct tracks tracks = {};
	int error = 0;

	request.now = snapshots[count - 1];
	if (count == 2)
		request.baseline = request.starts[0] = snapshots[0];
	if (count <= 2)
		return check_since(&request, findings);
	for (size_t i = 0; i < count && !error; i++)
		error = follow(&tracks, request.policy ?: &defaults, i ? snapshots[i - 1] : NULL,
			       snapshots[i]);
	request.baseline = tracks.lapses.best;
	request.starts[1] = snapshots[0];
	request.tracks = &tracks;
	if (!error)
		error = check_since(&request, findings);
	tracks_free(&tracks);
	return error;
}
