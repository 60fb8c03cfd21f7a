/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a difference holds beside its counters: changes of state, rate and hardware. */
#ifndef HWCNT_MODEL_CHANGES_H
#define HWCNT_MODEL_CHANGES_H

#include "snapshot.h"

/* Each returns false if memory runs out. What either snapshot does not know is no change. */
bool changes_add(struct hwcnt_snapshot *difference, const struct hwcnt_change *change);
bool changes_add_of_setup(struct hwcnt_snapshot *difference, const char *device, uint32_t port,
			  const struct setup *before, const struct setup *after);
bool changes_add_of_device(struct hwcnt_snapshot *difference, const struct hwcnt_device *before,
			   const struct hwcnt_device *after);

#endif
