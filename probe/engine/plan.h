/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Chooses who probes whom, and with which source ports. */
#ifndef HWCNT_PROBE_PLAN_H
#define HWCNT_PROBE_PLAN_H

#include "survey.h"

void plan_flows(struct survey *survey);
/* Gives the pairs of which nothing has arrived more flows, since a few may all take one link. */
void plan_more_for_dead_pairs(struct survey *survey);

#endif
