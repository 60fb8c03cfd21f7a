/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* hwcnt_check(), with a choice of the times whose growth is judged. */
#ifndef HWCNT_HEALTH_CHECK_H
#define HWCNT_HEALTH_CHECK_H

#include "host_check.h"

/*
 * A sweep's growth is judged since @starts[0] alone. Each of @starts may be NULL. @tracks is NULL,
 * or leads from @starts[1] to @now.
 */
int check_since(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		const struct hwcnt_snapshot *const starts[SPANS], const struct tracks *tracks,
		const struct hwcnt_snapshot *now, unsigned int flags,
		struct hwcnt_findings **findings);

#endif
