// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Raw packet QPs and their states. */
#include <stdlib.h>

#include <utlist.h>

#include "provider.h"

static void free_qp(struct hwcnt_qp *qp)
{
	free(qp->receives.buffers.slots);
	free(qp->sends.pieces);
	free(qp->sends.copies);
	free(qp->builder);
	free(qp);
}

static void join_cqs(struct hwcnt_qp *qp)
{
	struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);

	to_cq(qp->ibv.send_cq)->users++;
	cq->users++;
	pthread_mutex_lock(&cq->lock);
	CDL_APPEND(cq->receivers, qp);
	pthread_mutex_unlock(&cq->lock);
}

static bool is_cq_of(const struct ibv_cq *cq, const struct ibv_context *context)
{
	return cq && cq->context == context;
}

/* A QP that shares its buffers posts none, so it needs its ring from the start. */
static int create_in_transport(struct hwcnt_qp *qp)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);
	int error = owner->transport->create_qp(owner->session, qp);

	if (error || !qp->ibv.srq)
		return error;
	error = hwcnt_create_ring(qp);
	if (error)
		owner->transport->destroy_qp(owner->session, qp);
	else
		hwcnt_join_srq(qp);
	return error;
}

struct ibv_qp *hwcnt_create_plain_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr,
				     bool has_builder)
{
	struct ibv_qp_cap cap = attr->cap;
	struct hwcnt_qp *qp;
	int error;

	if (attr->qp_type != IBV_QPT_RAW_PACKET)
		return fail_with(EOPNOTSUPP);
	if (attr->srq)
		cap.max_recv_wr = cap.max_recv_sge = 0;
	if (!is_cq_of(attr->send_cq, pd->context) || !is_cq_of(attr->recv_cq, pd->context) ||
	    (attr->srq && attr->srq->context != pd->context) || !hwcnt_qp_cap_fits(&cap))
		return fail_with(EINVAL);
	qp = calloc(1, sizeof(*qp));
	if (!qp)
		return NULL;

	qp->ibv.context = pd->context;
	qp->ibv.qp_context = attr->qp_context;
	qp->ibv.pd = pd;
	qp->ibv.send_cq = attr->send_cq;
	qp->ibv.recv_cq = attr->recv_cq;
	qp->ibv.srq = attr->srq;
	qp->ibv.state = IBV_QPS_RESET;
	qp->ibv.qp_type = attr->qp_type;
	pthread_mutex_init(&qp->ibv.mutex, NULL);
	pthread_cond_init(&qp->ibv.cond, NULL);
	qp->take_receives = hwcnt_take_receives;
	qp->cap = cap;
	/* A builder makes one piece of its inline bytes. */
	if (has_builder)
		qp->cap.max_send_sge = MAX(qp->cap.max_send_sge, 1);
	qp->signal_all = attr->sq_sig_all;
	pthread_mutex_init(&qp->lock, NULL);
	pthread_mutex_init(&qp->sends.lock, NULL);

	error = hwcnt_alloc_buffers(&qp->receives.buffers, cap.max_recv_wr, cap.max_recv_sge);
	if (!error && has_builder)
		error = hwcnt_add_builder(qp);
	if (!error)
		error = create_in_transport(qp);
	if (error) {
		free_qp(qp);
		return fail_with(error);
	}
	to_pd(pd)->users++;
	join_cqs(qp);
	attr->cap = qp->cap;
	return &qp->ibv;
}

struct ibv_qp *hwcnt_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	return hwcnt_create_plain_qp(pd, attr, false);
}

static int move(struct hwcnt_qp *qp, enum ibv_qp_state state, int mask)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);
	struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);
	bool resets;
	int error;

	pthread_mutex_lock(&qp->sends.lock);
	pthread_mutex_lock(&cq->lock);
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
		hwcnt_cq_forget_sends(to_cq(qp->ibv.send_cq), qp);
		qp->sends.retired = qp->sends.posted;
		qp->sends.unsignaled = 0;
		qp->sends.pacer.kbps = 0;
		qp->sends.pacer.burst = 0;
	}
	pthread_mutex_unlock(&qp->sends.lock);
	return error;
}

int hwcnt_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	enum ibv_qp_state state = mask & IBV_QP_STATE ? attr->qp_state : IBV_QPS_RESET;
	int error;

	if (to_qp(qp)->rss)
		return EOPNOTSUPP;
	if (mask & ~(IBV_QP_STATE | IBV_QP_PORT | IBV_QP_RATE_LIMIT) || state > IBV_QPS_ERR ||
	    (mask & IBV_QP_PORT && attr->port_num != HWCNT_PORT) ||
	    (mask & IBV_QP_RATE_LIMIT && attr->rate_limit > HWCNT_MAX_RATE_KBPS))
		return EINVAL;
	error = mask == IBV_QP_RATE_LIMIT ? 0 : move(to_qp(qp), state, mask & ~IBV_QP_RATE_LIMIT);
	if (!error && mask & IBV_QP_RATE_LIMIT)
		to_qp(qp)->sends.pacer.kbps = attr->rate_limit;
	return error;
}

int hwcnt_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		   struct ibv_qp_init_attr *init_attr)
{
	struct hwcnt_context *owner = to_context(qp->context);
	struct hwcnt_qp *whole = to_qp(qp);
	enum ibv_qp_state state;
	int error = owner->transport->query_qp(owner->session, whole, &state);

	if (error)
		return error;
	*attr = (struct ibv_qp_attr){
		.qp_state = state,
		.cur_qp_state = state,
		.cap = whole->cap,
		.port_num = HWCNT_PORT,
		.rate_limit = whole->sends.pacer.kbps,
	};
	*init_attr = (struct ibv_qp_init_attr){
		.qp_context = qp->qp_context,
		.send_cq = qp->send_cq,
		.recv_cq = qp->recv_cq,
		.srq = qp->srq,
		.cap = whole->cap,
		.qp_type = qp->qp_type,
		.sq_sig_all = whole->signal_all,
	};
	return 0;
}

int hwcnt_destroy_qp(struct ibv_qp *ibv)
{
	struct hwcnt_context *owner = to_context(ibv->context);
	struct hwcnt_cq *cq = to_cq(ibv->recv_cq);
	struct hwcnt_qp *qp = to_qp(ibv);
	int error;

	/* The locks keep a poll, and a post to the SRQ, from the ring while that goes. */
	pthread_mutex_lock(&cq->lock);
	lock_srq_of(qp);
	error = qp->joins ? EBUSY :
			    destroy_result(owner->transport->destroy_qp(owner->session, qp));
	if (!error)
		CDL_DELETE(cq->receivers, qp);
	if (!error && ibv->srq)
		hwcnt_leave_srq(qp);
	unlock_srq_of(qp);
	pthread_mutex_unlock(&cq->lock);
	if (error)
		return error;

	hwcnt_cq_forget_sends(to_cq(ibv->send_cq), qp);
	to_cq(ibv->send_cq)->users--;
	cq->users--;
	to_pd(ibv->pd)->users--;
	if (qp->receives.ring && owner->transport->unmap_ring)
		owner->transport->unmap_ring(qp);
	free_qp(qp);
	return 0;
}
