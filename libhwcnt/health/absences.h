/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds what is silent or gone. One fault is one finding, however much it cuts off. */
#ifndef HWCNT_HEALTH_ABSENCES_H
#define HWCNT_HEALTH_ABSENCES_H

#include "review.h"

void judge_absences(const struct review *review);

#endif
