/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Collects findings. If memory runs out, that is noted and the check goes on. */
#ifndef HWCNT_FINDINGS_FINDINGS_H
#define HWCNT_FINDINGS_FINDINGS_H

#include "finding.h"
#include "policy.h"

struct hwcnt_findings {
	const struct hwcnt_policy *policy; /* until they are finished */
	struct finding *findings;
	size_t count;
	size_t added;
	size_t most; /* or 0 */
	struct hwcnt_coverage coverage;
	bool has_invalid;
	bool out_of_memory;
};

/* Copies @draft, whatever the policy says. It explains what its kind does, and @also_explains. */
void findings_add(struct hwcnt_findings *findings, const struct hwcnt_finding *draft,
		  enum kind kind, kind_set also_explains);

#endif
