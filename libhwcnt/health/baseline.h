/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The best that a host or a fabric has been: each device and port that was seen, at its best rate.
 */
#ifndef HWCNT_HEALTH_BASELINE_H
#define HWCNT_HEALTH_BASELINE_H

#include "model/snapshot.h"

/*
 * Whether @snapshot is of a new boot, or has a device, link, rate or member that @baseline lacks.
 */
bool baseline_is_surpassed(const struct hwcnt_snapshot *baseline,
			   const struct hwcnt_snapshot *snapshot);
/*
 * Makes a new one, which has no counters. @baseline may be NULL. Returns NULL if memory runs out.
 */
struct hwcnt_snapshot *baseline_raise(const struct hwcnt_snapshot *baseline,
				      const struct hwcnt_snapshot *snapshot);

#endif
