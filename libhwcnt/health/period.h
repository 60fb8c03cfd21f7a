/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges a host from snapshots that are all at hand. */
#ifndef HWCNT_HEALTH_PERIOD_H
#define HWCNT_HEALTH_PERIOD_H

#include "check.h"

/* @snapshots are in the order of their times, and take the place of all those of @request. */
int check_series(struct check_request request, struct hwcnt_snapshot *const *snapshots,
		 size_t count, struct hwcnt_findings **findings);

#endif
