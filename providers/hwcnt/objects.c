// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The PDs, CQs and raw packet QPs that a flow needs. They carry no frames. */
#include <stdlib.h>

#include "provider.h"

static void *free_and_fail(void *object, int error)
{
	free(object);
	return fail_with(error);
}

static int free_if_destroyed(void *object, int error)
{
	error = destroy_result(error);
	if (!error)
		free(object);
	return error;
}

struct ibv_pd *hwcnt_alloc_pd(struct ibv_context *context)
{
	struct hwcnt_context *owner = to_context(context);
	struct hwcnt_pd *pd = calloc(1, sizeof(*pd));
	int error;

	if (!pd)
		return NULL;
	pd->ibv.context = context;
	error = owner->transport->alloc_pd(owner->session, pd);
	return error ? free_and_fail(pd, error) : &pd->ibv;
}

int hwcnt_dealloc_pd(struct ibv_pd *pd)
{
	struct hwcnt_context *owner = to_context(pd->context);

	return free_if_destroyed(
		pd, owner->transport->dealloc_pd(owner->session, (struct hwcnt_pd *)pd));
}

struct ibv_cq *hwcnt_create_cq(struct ibv_context *context, int cqe,
			       struct ibv_comp_channel *channel, int vector)
{
	struct hwcnt_context *owner = to_context(context);
	struct hwcnt_cq *cq;
	int error;

	if (vector || (channel && channel->context != context))
		return fail_with(EINVAL);
	cq = calloc(1, sizeof(*cq));
	if (!cq)
		return NULL;
	cq->ibv.cqe = cqe;
	cq->ibv.channel = channel;
	error = owner->transport->create_cq(owner->session, cq);
	return error ? free_and_fail(cq, error) : &cq->ibv;
}

int hwcnt_destroy_cq(struct ibv_cq *cq)
{
	struct hwcnt_context *owner = to_context(cq->context);

	return free_if_destroyed(
		cq, owner->transport->destroy_cq(owner->session, (struct hwcnt_cq *)cq));
}

static bool is_cq_of(const struct ibv_cq *cq, const struct ibv_context *context)
{
	return cq && cq->context == context;
}

struct ibv_qp *hwcnt_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct hwcnt_context *owner = to_context(pd->context);
	struct hwcnt_qp *qp;
	int error;

	if (attr->qp_type != IBV_QPT_RAW_PACKET || attr->srq)
		return fail_with(EOPNOTSUPP);
	if (!is_cq_of(attr->send_cq, pd->context) || !is_cq_of(attr->recv_cq, pd->context))
		return fail_with(EINVAL);
	qp = calloc(1, sizeof(*qp));
	if (!qp)
		return NULL;

	qp->ibv.context = pd->context;
	qp->ibv.qp_context = attr->qp_context;
	qp->ibv.pd = pd;
	qp->ibv.send_cq = attr->send_cq;
	qp->ibv.recv_cq = attr->recv_cq;
	qp->ibv.state = IBV_QPS_RESET;
	qp->ibv.qp_type = attr->qp_type;
	pthread_mutex_init(&qp->ibv.mutex, NULL);
	pthread_cond_init(&qp->ibv.cond, NULL);
	qp->cap = attr->cap;
	qp->signal_all = attr->sq_sig_all;

	error = owner->transport->create_qp(owner->session, qp);
	if (error)
		return free_and_fail(qp, error);
	attr->cap = qp->cap;
	return &qp->ibv;
}

int hwcnt_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	struct hwcnt_context *owner = to_context(qp->context);
	enum ibv_qp_state state = mask & IBV_QP_STATE ? attr->qp_state : IBV_QPS_RESET;

	if (mask & IBV_QP_RATE_LIMIT)
		return EOPNOTSUPP;
	if (mask & ~(IBV_QP_STATE | IBV_QP_PORT) || state > IBV_QPS_ERR ||
	    (mask & IBV_QP_PORT && attr->port_num != HWCNT_PORT))
		return EINVAL;
	return owner->transport->modify_qp(owner->session, (struct hwcnt_qp *)qp, state, mask);
}

int hwcnt_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		   struct ibv_qp_init_attr *init_attr)
{
	struct hwcnt_context *owner = to_context(qp->context);
	struct hwcnt_qp *whole = (struct hwcnt_qp *)qp;
	enum ibv_qp_state state;
	int error = owner->transport->query_qp(owner->session, whole, &state);

	if (error)
		return error;
	*attr = (struct ibv_qp_attr){
		.qp_state = state,
		.cur_qp_state = state,
		.cap = whole->cap,
		.port_num = HWCNT_PORT,
	};
	*init_attr = (struct ibv_qp_init_attr){
		.qp_context = qp->qp_context,
		.send_cq = qp->send_cq,
		.recv_cq = qp->recv_cq,
		.cap = whole->cap,
		.qp_type = qp->qp_type,
		.sq_sig_all = whole->signal_all,
	};
	return 0;
}

int hwcnt_destroy_qp(struct ibv_qp *qp)
{
	struct hwcnt_context *owner = to_context(qp->context);

	return free_if_destroyed(
		qp, owner->transport->destroy_qp(owner->session, (struct hwcnt_qp *)qp));
}

/* The library's own stand-in returns a positive errno, which reads as that many completions. */
int hwcnt_poll_cq(struct ibv_cq *cq, int entries, struct ibv_wc *wc)
{
	return -EOPNOTSUPP;
}

/* And these leave @bad_wr unset. */
int hwcnt_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	*bad_wr = wr;
	return EOPNOTSUPP;
}

int hwcnt_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	*bad_wr = wr;
	return EOPNOTSUPP;
}
