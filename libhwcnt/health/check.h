/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* hwcnt_check(), with a choice of the times whose growth is judged. */
#ifndef HWCNT_HEALTH_CHECK_H
#define HWCNT_HEALTH_CHECK_H

#include "host_check.h"

/* Each pointer but @now may be NULL. */
struct check_request {
	const struct hwcnt_policy *policy;
	const struct hwcnt_snapshot *baseline;
	const struct hwcnt_snapshot *starts[SPANS]; /* a sweep's growth is judged since the first */
	const struct tracks *tracks; /* from @starts[1] to @now */
	const struct hwcnt_snapshot *now;
	struct other_hosts *other_hosts;
	unsigned int flags;
};

int check_since(const struct check_request *request, struct hwcnt_findings **findings);

#endif
