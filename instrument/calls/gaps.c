// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The gaps that a QP has from its CQs and its SRQ. */
#include "drivers.h"
#include "hooks.h"

static uint32_t find_cq_gaps(const struct tracked_context *context, struct ibv_cq *ibv,
			     bool receives)
{
	const struct ibv_cq_ex *cq = (struct ibv_cq_ex *)ibv;

	if (!is_extended_cq(context, ibv))
		return 0;
	if (cq->read_qp_num)
		return receives && !cq->read_byte_len ? GAP_NO_RECEIVE_LENGTHS : 0;
	/* The gap opens if the program does poll it as an extended one. */
	if (has_plain_cqs_that_look_extended(context->table.driver_id) && !cq->read_byte_len)
		return 0;
	return GAP_NO_QP_NUMBERS;
}

/* An XRC target's receives complete on the CQs of SRQs, and an RSS QP's on those of work queues. */
static bool receives_elsewhere(const struct ibv_qp *ibv)
{
	return ibv->qp_type == IBV_QPT_XRC_RECV ||
	       (ibv->qp_type != IBV_QPT_XRC_SEND && !ibv->recv_cq);
}

uint32_t find_gaps(const struct tracked_context *context, struct ibv_qp *ibv)
{
	if (receives_elsewhere(ibv))
		return GAP_NO_QP_NUMBERS;
	return find_cq_gaps(context, ibv->send_cq, false) |
	       find_cq_gaps(context, ibv->recv_cq, true);
}

void take_over_gaps(struct tracked_qp *qp)
{
	if (qp->send_cq)
		mark_gap(qp->record, qp->send_cq->gaps);
	if (qp->receive_cq)
		mark_gap(qp->record, qp->receive_cq->gaps);
	if (qp->srq)
		mark_gap(qp->record, qp->srq->gaps);
}

/* Under tracking_lock(). An inherited QP takes them over when it gets a record of its own. */
static void spread_gaps(const struct tracked_context *context)
{
	for (struct tracked_qp *qp = context->qps; qp; qp = qp->next)
		if (!context->recorder->is_shared || !is_inherited(&qp->generation))
			take_over_gaps(qp);
}

void mark_cq_gap(struct tracked_context *context, struct ibv_cq *ibv, enum qp_gap gap)
{
	bool is_extended = is_extended_cq(context, ibv);
	struct tracked_cq *cq;

	tracking_lock();
	cq = track_cq(context, ibv, is_extended);
	if (cq && !(cq->gaps & gap)) {
		RECORD_SET(cq->gaps, cq->gaps | gap);
		if (cq->qps)
			spread_gaps(context);
	}
	tracking_unlock();
}

void mark_srq_gap(struct tracked_context *context, struct ibv_srq *ibv, enum qp_gap gap)
{
	struct tracked_srq *srq;

	tracking_lock();
	srq = track_srq(context, ibv);
	if (srq && !(srq->gaps & gap)) {
		srq->gaps |= gap;
		if (srq->qps)
			spread_gaps(context);
	}
	tracking_unlock();
}
