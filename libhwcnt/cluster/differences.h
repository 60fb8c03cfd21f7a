/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the hosts that differ from the others with the same cards. */
#ifndef HWCNT_CLUSTER_DIFFERENCES_H
#define HWCNT_CLUSTER_DIFFERENCES_H

#include "survey.h"

void find_differences(struct survey *survey);

#endif
