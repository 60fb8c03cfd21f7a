/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the signs of congestion at a port: pause frames and ECN marks. */
#ifndef HWCNT_HEALTH_PAUSES_H
#define HWCNT_HEALTH_PAUSES_H

#include "subject.h"

void judge_pauses_and_marks(const struct subject *subject, const struct hwcnt_values *growth,
			    uint64_t interval_ns);

#endif
