/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verdicts on a program's verbs calls. */
#ifndef HWCNT_FINDINGS_JUDGE_H
#define HWCNT_FINDINGS_JUDGE_H

#include <hwcnt.h>

#include "report/report.h"

/*
 * @difference has the ports' counters for the same time, or is NULL. The first of the @findings is
 * the first failure. Returns 0 or a negative errno.
 */
int judge_verbs(const struct verbs_report *report, const struct hwcnt_snapshot *difference,
		struct hwcnt_findings **findings);

/*
 * Higher is worse, and of two failures the earlier is. It is 0 for a QP that shows no sign of
 * trouble, and stays the same once a QP has ended. Only the times of @report are used.
 */
uint64_t rank_qp(const struct verbs_report *report, const struct reported_qp *qp);

#endif
