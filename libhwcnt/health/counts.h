/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the growth of a port's counters. */
#ifndef HWCNT_HEALTH_COUNTS_H
#define HWCNT_HEALTH_COUNTS_H

#include "raw_counts.h"
#include "visibility.h"

/* @growth is of a difference, or else the totals. @interval_ns is 0 if unknown. */
void judge_growth(const struct subject *subject, const struct hwcnt_values *growth,
		  uint64_t interval_ns);
/* Whether so many flaps of one link, in an interval of any length, are critical. */
bool are_downs_critical(const struct subject *subject, uint64_t downs);

#endif
