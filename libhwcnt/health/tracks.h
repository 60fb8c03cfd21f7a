/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows each device through a run of snapshots, in which it may be reset, renamed or absent. */
#ifndef HWCNT_HEALTH_TRACKS_H
#define HWCNT_HEALTH_TRACKS_H

#include "lapses.h"
#include "subject.h"

/* The device as it was last seen before a reboot or a restart of its driver. */
struct ending {
	struct hwcnt_snapshot *snapshot;
};

struct track {
	struct hwcnt_snapshot *last;
	struct ending *endings;
	size_t ending_count;
	/* The sums of its steps, which are NULL until there is one. */
	struct hwcnt_snapshot *growth;
	struct hwcnt_snapshot *unexplained; /* without the link downs of restarts */
	/* For each port and kind, the worst finding of a single step. */
	struct hwcnt_findings *bursts;
};

struct tracks {
	struct track *tracks;
	size_t count;
	struct lapses lapses;
};

/* @snapshot is no earlier than the last. Returns 0 or a negative errno. */
int tracks_advance(struct tracks *tracks, const struct hwcnt_policy *policy,
		   const struct hwcnt_snapshot *snapshot);
/* NULL if no snapshot had @device, or if @tracks is NULL. */
struct track *tracks_find(const struct tracks *tracks, const struct hwcnt_device *device);
/* Reports what was worse in one step than the findings of @subject have it so far. */
void track_report_bursts(const struct track *track, const struct subject *subject);
void tracks_free(struct tracks *tracks);

#endif
