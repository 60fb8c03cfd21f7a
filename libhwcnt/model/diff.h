/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_DIFF_H
#define HWCNT_DIFF_H

#include "snapshot.h"

/* Returns 0, or the error with which hwcnt_snapshot_diff() refuses the two. */
int diff_interval(const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *after,
		  uint64_t *interval_ns);
/* As hwcnt_snapshot_diff(), but the difference has @device alone. */
int diff_one_device(const struct hwcnt_snapshot *before, const struct hwcnt_device *device,
		    struct hwcnt_snapshot **difference);

#endif
