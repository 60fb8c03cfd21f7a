/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges ACS between a card and the GPUs that share a PCIe switch with it. */
#ifndef HWCNT_HEALTH_ACS_H
#define HWCNT_HEALTH_ACS_H

#include "judged.h"

void judge_acs(const struct subject *subject, const struct hwcnt_device *device,
	       const struct judged *earlier);

#endif
