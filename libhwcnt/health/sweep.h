/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges a fabric, cable by cable. */
#ifndef HWCNT_HEALTH_SWEEP_H
#define HWCNT_HEALTH_SWEEP_H

#include "review.h"

/* Works out the growth, which @sweeps need not have. */
void judge_sweeps(const struct review *sweeps);

#endif
