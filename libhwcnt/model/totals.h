/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Adds differences up, and keeps a device's last readings. Each snapshot here has one device. */
#ifndef HWCNT_MODEL_TOTALS_H
#define HWCNT_MODEL_TOTALS_H

#include "snapshot.h"

/*
 * Replaces *@last, which may be NULL, with a copy of @device. A counter that cannot be read now
 * keeps its earlier reading, so that the next difference has its growth. False if memory runs out.
 */
bool totals_remember(struct hwcnt_snapshot **last, const struct hwcnt_device *device);
/* Replaces *@total, which may be NULL, with its sum with @step. Takes @step over. */
bool totals_add(struct hwcnt_snapshot **total, struct hwcnt_snapshot *step);
/* Gives @device, of a difference, the growth that @total has. False if memory runs out. */
bool totals_copy(struct hwcnt_device *device, const struct hwcnt_snapshot *total);

#endif
