/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the hosts that were expected, and of which nothing came. */
#ifndef HWCNT_CLUSTER_SILENCE_H
#define HWCNT_CLUSTER_SILENCE_H

#include "survey.h"

void find_silent_hosts(struct survey *survey);

#endif
