/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges a card's health reporters, as devlink has them. */
#ifndef HWCNT_HEALTH_REPORTERS_H
#define HWCNT_HEALTH_REPORTERS_H

#include "host_check.h"

void judge_reporters(const struct host_check *check, const struct subject *subject,
		     const struct hwcnt_device *device);

#endif
