/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows the ports that wait to those that hold them up. */
#ifndef HWCNT_HEALTH_CONGESTION_H
#define HWCNT_HEALTH_CONGESTION_H

#include "review.h"

void judge_congestion(const struct review *review);

#endif
