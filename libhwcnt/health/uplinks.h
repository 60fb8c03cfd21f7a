/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds a missing cable with no earlier sweep, by comparing a switch with its twins. */
#ifndef HWCNT_HEALTH_UPLINKS_H
#define HWCNT_HEALTH_UPLINKS_H

#include "review.h"

void judge_uplinks(const struct review *review, const unsigned int *tiers);

#endif
