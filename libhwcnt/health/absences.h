/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds what is silent or gone. One fault is one finding, however much it cuts off. */
#ifndef HWCNT_HEALTH_ABSENCES_H
#define HWCNT_HEALTH_ABSENCES_H

#include "review.h"

void judge_absences(const struct review *review);
/* What the one finding about the links with no known other end is about. NULL if there is none. */
const struct hwcnt_port *find_lead_stranger(const struct review *review);

#endif
