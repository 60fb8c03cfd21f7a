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
	if (ibv->qp_type == IBV_QPT_RAW_PACKET && has_only_direct_raw_qps(context->table.driver_id))
		return GAP_DIRECT_QUEUES;
	return find_cq_gaps(context, ibv->send_cq, false) |
	       find_cq_gaps(context, ibv->recv_cq, true);
}

void mark_cq_gap(struct tracked_context *context, struct ibv_cq *ibv, enum qp_gap gap)
{
	bool is_extended = is_extended_cq(context, ibv);
	struct tracked_cq *cq;

	tracking_lock();
	cq = track_cq(context, ibv, is_extended);
	if (cq)
		add_gap(context, &cq->gaps, gap);
	tracking_unlock();
}

void mark_srq_gap(struct tracked_context *context, struct ibv_srq *ibv, enum qp_gap gap)
{
	struct tracked_srq *srq;

	tracking_lock();
	srq = track_srq(context, ibv);
	if (srq)
		add_gap(context, &srq->gaps, gap);
	tracking_unlock();
}
