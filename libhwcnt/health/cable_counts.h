/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the counters at both ends of each cable, and tells a flap from a node's restart. */
#ifndef HWCNT_HEALTH_CABLE_COUNTS_H
#define HWCNT_HEALTH_CABLE_COUNTS_H

#include "review.h"

void judge_cable_counts(const struct review *review);

#endif
