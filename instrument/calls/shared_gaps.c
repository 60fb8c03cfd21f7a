// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A gap of a CQ or an SRQ is one of each QP that uses it. */
#include "hooks.h"

void take_over_gaps(struct tracked_qp *qp)
{
	if (qp->send_cq)
		mark_gap(qp->record, qp->send_cq->gaps);
	if (qp->receive_cq)
		mark_gap(qp->record, qp->receive_cq->gaps);
	if (qp->srq)
		mark_gap(qp->record, qp->srq->gaps);
}

/* An inherited QP takes them over when it gets a record of its own. */
void add_gap(const struct tracked_context *context, uint32_t *gaps, enum qp_gap gap)
{
	if (*gaps & gap)
		return;
	RECORD_SET(*gaps, *gaps | gap);
	for (struct tracked_qp *qp = context->qps; qp; qp = qp->next)
		if (!context->recorder->is_shared || !is_inherited(&qp->generation))
			take_over_gaps(qp);
}
