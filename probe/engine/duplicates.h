/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Tells whether a router may be in the result more than once, under addresses that were not joined.
 */
#ifndef HWCNT_PROBE_DUPLICATES_H
#define HWCNT_PROBE_DUPLICATES_H

#include "survey.h"

/* Sets has_router_count and has_link_count in the coverage. */
void rule_out_duplicates(struct survey *survey, struct probe_result *result);

#endif
