/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges a card's temperature against its own limits. */
#ifndef HWCNT_HEALTH_TEMPERATURE_H
#define HWCNT_HEALTH_TEMPERATURE_H

#include "judged.h"

void judge_temperature(const struct host_check *check, const struct subject *subject,
		       const struct hwcnt_device *device, const struct judged *earlier);

#endif
