/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Folds what was found on single hosts and ports into one finding for each fault. */
#ifndef HWCNT_CLUSTER_FAULTS_H
#define HWCNT_CLUSTER_FAULTS_H

#include "survey.h"

void fold_into_faults(struct survey *survey, struct hwcnt_findings *findings);

#endif
