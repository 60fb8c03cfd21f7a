/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A QP, as it is remembered from one pass to the next. */
#ifndef HWCNT_WORKLOADS_FOLLOWED_H
#define HWCNT_WORKLOADS_FOLLOWED_H

#include "accounts.h"
#include "sources/resources.h"

/* The streams are read before the QPs, so a QP's last packets show a pass after its end. */
#define PASSES_OF_A_GONE_QP 2

/* How far a PSN has advanced since its packets were last claimed or discarded. */
struct psn_step {
	uint64_t packets;
	const char *why_unknown; /* NULL if @packets is known */
};

struct followed_qp {
	struct listed_qp listed; /* as last seen, with the peer once that is known */
	uint64_t serial; /* QP numbers are used again */
	struct account *account; /* or NULL */
	uint32_t changed_at; /* the first pass in its state. Its PSNs may have moved before that */
	uint32_t missing; /* the passes since the kernel last listed it */

	/* The highest seen, since a retransmission moves a PSN back. Or NO_PSN. */
	uint32_t send_psn;
	uint32_t receive_psn;
	struct psn_step sent;
	struct psn_step received;
	bool has_moved; /* a PSN, ever */
	uint32_t earlier_set; /* in the last pass, or NO_SET */
	bool was_left_out; /* in the last pass, at the limit */
	bool had_stream[2]; /* received and sent, in the last pass */
	bool has_set; /* one that counts its packets, in this pass */
	bool has_been_seen; /* on the wire */
	bool has_old_stream; /* an earlier QP's, whose PSNs may make this one's look resent */
};

/* Whether it may have had traffic since the last pass. */
static inline bool qp_has_worked(const struct followed_qp *qp)
{
	return qp->listed.state >= QP_RTR;
}

#endif
