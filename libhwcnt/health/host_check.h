/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The snapshots of a host that one check compares. */
#ifndef HWCNT_HEALTH_HOST_CHECK_H
#define HWCNT_HEALTH_HOST_CHECK_H

#include "subject.h"
#include "tracks.h"

#define SPANS 16

/* The time from an earlier snapshot until now. */
struct span {
	const struct hwcnt_snapshot *start; /* NULL if the span is not used */
	bool is_of_same_host;
	const struct tracks *tracks; /* through the snapshots between, or NULL */
};

struct host_check {
	struct hwcnt_findings *findings;
	const struct hwcnt_policy *policy;
	/* What they have is expected still. Each may be NULL. */
	const struct hwcnt_snapshot *baseline;
	const struct hwcnt_snapshot *before;
	const struct hwcnt_snapshot *now;
	struct span spans[SPANS];
	struct other_hosts *other_hosts; /* or NULL */
	bool is_selection;
};

#endif
