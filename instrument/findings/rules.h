/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The rules. Each judge_*() fills in a verdict that is all zeros, or leaves it so. */
#ifndef HWCNT_FINDINGS_RULES_H
#define HWCNT_FINDINGS_RULES_H

#include "verdict.h"

/* failures.c */

extern const struct remedy remedy_device_failed, remedy_port_down;

/* When the QP was first seen to have failed. 0 if it has not, or was only disconnected. */
uint64_t failure_time(const struct qp_record *record);
/* When the program ended the QP, or 0. */
uint64_t gone_time(const struct reported_qp *qp);
/* Such as "had disconnected". */
const char *how_gone(const struct reported_qp *qp);
/* Says nothing of a QP whose failure follows from that of its other end. */
void judge_failed_qp(const struct evidence *evidence, const struct reported_qp *qp,
		     struct verdict *verdict);

/* mismatches.c */

/* What in the setup of the two ends kept @qp's first request from an answer, or "". */
struct phrase describe_mismatch(const struct evidence *evidence, const struct reported_qp *qp);
/* Such as "; the program has moved the QP only as far as RTR", or "". */
struct phrase describe_unready(const struct qp_record *record);

/* changes.c */

bool has_failed_change(const struct qp_record *record);
/* Whether any QP of the process was made, or had a request succeed, after @time. */
bool has_gone_on(const struct verbs_report *report, uint32_t pid, uint64_t time);
void judge_change(const struct evidence *evidence, const struct reported_qp *qp,
		  struct verdict *verdict);

/* stalls.c */

extern const struct remedy remedy_no_receive;

bool has_no_receive(const struct qp_record *record);
uint64_t median_latency_ns(const struct verbs_report *report);
/* The weight of the QP's longest wait, or 0 if that is too short to matter. */
uint64_t weigh_stall(const struct verbs_report *report, const struct reported_qp *qp);
void judge_stall(const struct evidence *evidence, const struct reported_qp *qp,
		 struct verdict *verdict);

/* queues.c */

/* When a post was first refused, other than after the QP had stopped, or 0. */
uint64_t refusal_time(const struct qp_record *record);
void judge_refusal(const struct evidence *evidence, const struct reported_qp *qp,
		   struct verdict *verdict);
void judge_send_queue(const struct evidence *evidence, const struct reported_qp *qp,
		      struct verdict *verdict);
void judge_receive_queue(const struct evidence *evidence, const struct reported_qp *qp,
			 struct verdict *verdict);

/* idleness.c */

/* Unsignalled sends that the other end has not got. */
void judge_undelivered(const struct evidence *evidence, const struct reported_qp *qp,
		       struct verdict *verdict);
void judge_lost_peer(const struct evidence *evidence, const struct reported_qp *qp,
		     struct verdict *verdict);
/* What a process that makes no progress may be waiting for. */
void judge_idleness(const struct evidence *evidence, const struct reported_qp *qp,
		    struct verdict *verdict);

/* process.c */

void judge_registration(const struct evidence *evidence, const struct process_record *process,
			struct verdict *verdict);
void judge_device_event(const struct evidence *evidence, const struct process_record *process,
			struct verdict *verdict);

#endif
