/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the peer that a job's ranks failed on, or waited for. */
#ifndef HWCNT_CLUSTER_BLAME_H
#define HWCNT_CLUSTER_BLAME_H

#include "survey.h"

void find_blamed_peers(struct survey *survey);

#endif
