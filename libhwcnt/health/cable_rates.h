/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges each cable's width and speed: by what its ends offer, by its past, and by its twins. */
#ifndef HWCNT_HEALTH_CABLE_RATES_H
#define HWCNT_HEALTH_CABLE_RATES_H

#include "review.h"

void judge_cable_rates(const struct review *review, const unsigned int *tiers);

#endif
