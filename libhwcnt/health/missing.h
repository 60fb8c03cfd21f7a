/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the cards, devices and ports that should be there and are not. */
#ifndef HWCNT_HEALTH_MISSING_H
#define HWCNT_HEALTH_MISSING_H

#include "host_check.h"

/* After the ports that are there have been judged. */
void judge_missing(const struct host_check *check);

#endif
