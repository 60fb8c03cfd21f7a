/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The iWARP connections that were rejected or terminated. */
#ifndef FINDINGS_IWARP_H
#define FINDINGS_IWARP_H

#include "hwcnt_diagnosis.h"

/* *@instance numbers the findings, and moves on with each. */
void judge_iwarp(struct hwcnt_findings *findings, const struct iwarp_totals *iwarp,
		 size_t *instance);

#endif
