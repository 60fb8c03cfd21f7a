/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A QP, as it is remembered from one pass to the next. */
#ifndef HWCNT_WORKLOADS_FOLLOWED_H
#define HWCNT_WORKLOADS_FOLLOWED_H

#include "accounts.h"
#include "sources/resources.h"

/* The streams are read before the QPs, so a QP's last packets show a pass after its end. */
#define PASSES_OF_A_GONE_QP 2

struct followed_qp {
	struct listed_qp listed; /* as last seen, with the peer once that is known */
	uint64_t serial; /* QP numbers are used again */
	struct account *account; /* or NULL */
	uint32_t missing; /* for so many passes */

	/* The furthest that each has been, or NO_PSN. */
	uint32_t send_psn;
	uint32_t receive_psn;
	uint32_t earlier_set; /* in the last pass, or NO_SET */
	bool was_left_out; /* in the last pass, at the limit */
	bool had_stream[2]; /* received and sent, in the last pass */
	bool has_set; /* one that counts its packets, in this pass */
	bool has_been_seen; /* on the wire */
	bool has_old_stream; /* whose PSNs may make its own look repeated */
	bool loops_back; /* by the signs so far */
	bool may_loop_back; /* in this pass */
	uint32_t moves_unseen; /* passes in a row in which its PSNs moved, with no packet seen */
};

/* Whether it may have had traffic since the last pass. */
static inline bool qp_has_worked(const struct followed_qp *qp)
{
	return qp->listed.state >= QP_RTR;
}

#endif
