/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The tiers of a fabric's switches, as the cables show them. */
#ifndef HWCNT_HEALTH_TIERS_H
#define HWCNT_HEALTH_TIERS_H

#include "model/cables.h"

#define LEAF_TIER 1

/*
 * For each node, LEAF_TIER or more by its distance from the leaves, or 0 for an adapter and where
 * there is no leaf. The caller frees the array. Returns NULL if memory runs out.
 */
unsigned int *find_tiers(const struct hwcnt_snapshot *sweep);

#endif
