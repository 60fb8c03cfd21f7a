/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reports the error counters that can show no growth. */
#ifndef HWCNT_HEALTH_VISIBILITY_H
#define HWCNT_HEALTH_VISIBILITY_H

#include "subject.h"

void judge_saturation(const struct subject *subject, const struct hwcnt_values *totals);
/* That, and those that cannot be read. Returns false if that leaves nothing to judge. */
bool judge_visibility(const struct subject *subject, const struct hwcnt_values *totals);
/* Returns false if the port has error counters, and the growth of none is known. */
bool judge_comparison(const struct subject *subject, const struct hwcnt_values *totals,
		      const struct hwcnt_values *growth);

#endif
