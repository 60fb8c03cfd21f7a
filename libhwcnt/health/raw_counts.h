/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the counters that have no common name. */
#ifndef HWCNT_HEALTH_RAW_COUNTS_H
#define HWCNT_HEALTH_RAW_COUNTS_H

#include "subject.h"

/* @growth is of a difference. @interval_ns is 0 if unknown. */
void judge_raw_growth(const struct subject *subject, const struct hwcnt_values *growth,
		      uint64_t interval_ns);

#endif
