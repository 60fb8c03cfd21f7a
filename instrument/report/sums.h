/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sums of QPs by peer, in bounded memory. */
#ifndef HWCNT_REPORT_SUMS_H
#define HWCNT_REPORT_SUMS_H

#include "report.h"

/* Each returns false if memory runs out. A sum comes after those that were started before it. */
bool sums_add_qp(struct qp_sums *sums, const struct qp_record *record);
bool sums_add_sums(struct qp_sums *sums, const struct qp_sums *more);
/* All QPs of @report, with the peer of the worst first. */
bool sums_add_report(struct qp_sums *sums, const struct verbs_report *report);
void sums_free(struct qp_sums *sums);

/* Each returns false if a gap hides it. Both count both directions. */
bool total_messages(const struct qp_record *record, uint64_t *messages);
bool total_bytes(const struct qp_record *record, uint64_t *bytes);

#endif
