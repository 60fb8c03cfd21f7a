/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the limits on locked memory of the processes that use a device. */
#ifndef HWCNT_HEALTH_MEMLOCK_H
#define HWCNT_HEALTH_MEMLOCK_H

#include "judged.h"

void judge_memlock(const struct subject *subject, const struct hwcnt_device *device,
		   const struct judged *earlier);

#endif
