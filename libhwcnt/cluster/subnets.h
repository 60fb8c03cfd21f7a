/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Contradictions between ports of one subnet, whatever cards their hosts have. */
#ifndef HWCNT_CLUSTER_SUBNETS_H
#define HWCNT_CLUSTER_SUBNETS_H

#include "survey.h"

/* It comes after the comparison of hosts with the same cards, and does not repeat that. */
void find_subnet_clashes(struct survey *survey);

#endif
