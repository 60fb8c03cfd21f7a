/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the last run of a simulated fabric gave. */
#ifndef RESULTS_H
#define RESULTS_H

#include "probe_result.h"

static struct hwcnt_findings *findings;
static struct probe_result *result;

static int free_results(void **state)
{
	hwcnt_findings_free(findings);
	probe_result_free(result);
	findings = NULL;
	result = NULL;
	return 0;
}

#endif
