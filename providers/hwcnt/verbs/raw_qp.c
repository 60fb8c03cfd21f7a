// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Raw packet QPs and their states. */
#include <utlist.h>

#include "provider.h"

static int move(struct hwcnt_qp *qp, enum ibv_qp_state state, int mask)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);
	struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);
	bool resets;
	int error;

	pthread_mutex_lock(&qp->sends.lock);
	pthread_mutex_lock(&cq->lock);
	/* A reset discards what has arrived, but its count stays. */
	hwcnt_complete_counted_receives(qp);
	pthread_mutex_lock(&qp->lock);
	error = owner->transport->modify_qp(owner->session, qp, state, mask);
	if (!error && mask & IBV_QP_STATE)
		hwcnt_enter_state(qp, state);
	resets = !error && qp->state == IBV_QPS_RESET;
	if (resets)
		hwcnt_reset_receives(qp);
	pthread_mutex_unlock(&qp->lock);
	pthread_mutex_unlock(&cq->lock);

	if (resets) {
		hwcnt_cq_forget(to_cq(qp->ibv.send_cq), qp);
		hwcnt_cq_forget(cq, qp);
		qp->sends.retired = qp->sends.posted;
		qp->sends.unsignaled = 0;
		qp->sends.pacer.kbps = 0;
		qp->sends.pacer.burst = 0;
	}
	pthread_mutex_unlock(&qp->sends.lock);
	return error;
}

static int modify(struct hwcnt_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	enum ibv_qp_state state = mask & IBV_QP_STATE ? attr->qp_state : IBV_QPS_RESET;
	int error;

	if (mask & ~(IBV_QP_STATE | IBV_QP_PORT | IBV_QP_RATE_LIMIT) || state > IBV_QPS_ERR ||
	    (mask & IBV_QP_PORT && attr->port_num != HWCNT_PORT) ||
	    (mask & IBV_QP_RATE_LIMIT && attr->rate_limit > HWCNT_MAX_RATE_KBPS))
		return EINVAL;
	error = mask == IBV_QP_RATE_LIMIT ? 0 : move(qp, state, mask & ~IBV_QP_RATE_LIMIT);
	if (!error && mask & IBV_QP_RATE_LIMIT)
		qp->sends.pacer.kbps = attr->rate_limit;
	return error;
}

int hwcnt_query_raw_qp(struct hwcnt_qp *qp, struct ibv_qp_attr *attr)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);

	*attr = (struct ibv_qp_attr){ .port_num = HWCNT_PORT, .rate_limit = qp->sends.pacer.kbps };
	return owner->transport->query_qp(owner->session, qp, &attr->qp_state);
}

static const struct hwcnt_qp_ops raw_ops = {
	.post_send = hwcnt_post_raw_send,
	.post_whole = hwcnt_post_raw_whole,
	.post_recv = hwcnt_post_raw_recv,
	.modify = modify,
	.query = hwcnt_query_raw_qp,
};

/* A QP that shares its buffers posts none, so it needs its ring from the start. */
int hwcnt_create_raw_qp(struct hwcnt_qp *qp)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);
	struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);
	int error;

	qp->ops = &raw_ops;
	qp->take_receives = hwcnt_take_receives;
	error = owner->transport->create_qp(owner->session, qp);
	if (error)
		return error;
	error = qp->ibv.srq ? hwcnt_create_ring(qp) : 0;
	if (error) {
		owner->transport->destroy_qp(owner->session, qp);
		return error;
	}
	if (qp->ibv.srq)
		hwcnt_join_srq(qp);
	pthread_mutex_lock(&cq->lock);
	CDL_APPEND(cq->receivers, qp);
	pthread_mutex_unlock(&cq->lock);
	return 0;
}

int hwcnt_destroy_raw_qp(struct hwcnt_qp *qp)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);
	struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);
	int error;

	/* The locks keep a poll, and a post to the SRQ, from the ring while that goes. */
	pthread_mutex_lock(&cq->lock);
	hwcnt_complete_counted_receives(qp);
	lock_srq_of(qp);
	error = qp->joins ? EBUSY :
			    destroy_result(owner->transport->destroy_qp(owner->session, qp));
	if (!error) {
		CDL_DELETE(cq->receivers, qp);
		qp->take_receives = NULL;
	}
	if (!error && qp->ibv.srq)
		hwcnt_leave_srq(qp);
	unlock_srq_of(qp);
	pthread_mutex_unlock(&cq->lock);
	if (!error && qp->receives.ring && owner->transport->unmap_ring)
		owner->transport->unmap_ring(qp);
	return error;
}
