/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the PCIe errors of a card, and of the bridges above it. */
#ifndef HWCNT_HEALTH_AER_H
#define HWCNT_HEALTH_AER_H

#include "judged.h"

void judge_aer(const struct host_check *check, const struct subject *subject,
	       const struct hwcnt_device *device, const struct judged *earlier);

#endif
