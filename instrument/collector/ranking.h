/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Lists of copied QPs, and their order. */
#ifndef HWCNT_COLLECTOR_RANKING_H
#define HWCNT_COLLECTOR_RANKING_H

#include "report/report.h"

struct ranked_qp {
	struct reported_qp *qp;
	uint64_t rank;
	uint64_t tie_break;
};

struct qp_list {
	struct ranked_qp *entries;
	size_t count;
};

/* Only the times of @report are used. Each returns false if memory runs out. */
bool qp_list_add(struct qp_list *list, const struct verbs_report *report,
		 const struct reported_qp *qp);
/* Keeps the @most worst, and of equals the latest. The others go to @sums. */
bool qp_list_trim(struct qp_list *list, size_t most, struct qp_sums *sums);
/* Gives @report the QPs of both lists: the worst first, and of equals the busiest. */
bool qp_lists_report(const struct qp_list *ended, const struct qp_list *open,
		     struct verbs_report *report);
void qp_list_free(struct qp_list *list);

#endif
