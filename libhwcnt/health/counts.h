/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges a port's counters. */
#ifndef HWCNT_HEALTH_COUNTS_H
#define HWCNT_HEALTH_COUNTS_H

#include "subject.h"
#include "model/values.h"

/* @growth is of a difference. @interval_ns is 0 if unknown. */
void judge_growth(const struct subject *subject, const struct hwcnt_values *growth,
		  uint64_t interval_ns);
/* Only the counters that have no common name. */
void judge_raw_growth(const struct subject *subject, const struct hwcnt_values *growth,
		      uint64_t interval_ns);
void judge_saturation(const struct subject *subject, const struct hwcnt_values *totals);
/* Reports counters that can show no growth. Returns false if that leaves nothing to judge. */
bool judge_visibility(const struct subject *subject, const struct hwcnt_values *totals);
/* Returns false if the port has error counters, and the growth of none is known. */
bool judge_comparison(const struct subject *subject, const struct hwcnt_values *totals,
		      const struct hwcnt_values *growth);

#endif
