/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the rules know beside a QP's own record: its other end, its port, and the other QPs. */
#ifndef HWCNT_FINDINGS_EVIDENCE_H
#define HWCNT_FINDINGS_EVIDENCE_H

#include <hwcnt.h>

#include "report/report.h"
#include "util/phrase.h"

#define MILLISECONDS(count) (UINT64_C(1000000) * (count))

struct evidence {
	const struct verbs_report *report;
	const struct hwcnt_snapshot *difference; /* or NULL */
	const struct reported_qp **by_number;
	const struct reported_qp **other_ends; /* by the index of each QP, or NULL if unknown */
	uint64_t median_ns; /* of the latencies of all QPs, or 0 */
};

/* ends.c */

/* Allocates by_number and other_ends. Returns false if memory runs out. */
bool find_other_ends(struct evidence *evidence);
/* The one RC QP that had the number and address that @qp sent to at @time, or NULL. */
const struct reported_qp *find_addressee(const struct evidence *evidence,
					 const struct reported_qp *qp, uint64_t time);

static inline const struct reported_qp *other_end(const struct evidence *evidence,
						  const struct reported_qp *qp)
{
	return evidence->other_ends[qp - evidence->report->qps];
}

/* ports.c. A port's counters are of all its QPs, so they only support what a QP's record shows. */

/* 0 if the counter is unknown. */
uint64_t port_growth(const struct evidence *evidence, const struct reported_qp *qp,
		     const char *name);
/* Whether it counted something that holds requests up, other than an RNR NAK. */
bool port_shows_loss(const struct evidence *evidence, const struct reported_qp *qp);
bool port_is_down(const struct evidence *evidence, const struct reported_qp *qp);
/* Such as "; the port counted ack_timeouts 7", or "". */
struct phrase describe_port(const struct evidence *evidence, const struct reported_qp *qp);

#endif
