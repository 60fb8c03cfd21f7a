// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verdicts are not written yet. Until then there are no findings. */
#include <errno.h>

#include "findings/judge.h"

int judge_verbs(const struct verbs_report *report, const struct hwcnt_snapshot *difference,
		struct hwcnt_findings **findings)
{
	*findings = hwcnt_findings_new(NULL, 0);
	return *findings ? hwcnt_findings_finish(*findings, NULL) : -ENOMEM;
}

uint64_t rank_qp(const struct verbs_report *report, const struct reported_qp *qp)
{
	return qp->record.errors;
}
