/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The output of "hwcnt stat --verbs". */
#ifndef HWCNT_SHOW_STAT_VERBS_H
#define HWCNT_SHOW_STAT_VERBS_H

#include <hwcnt.h>

#include "common/output.h"
#include "report/report.h"

struct verbs_result {
	const struct verbs_report *report;
	const struct hwcnt_snapshot *difference;
	struct hwcnt_findings *findings;
	bool is_running; /* the program that was named */
};

/* stat_text.c: the QPs, or only the worst unless @all, and what could not be seen. */
void print_verbs(const struct verbs_report *report, bool all, FILE *stream);
/* stat_json.c: the whole document. */
void print_verbs_json(const struct verbs_result *result, FILE *stream);

#endif
