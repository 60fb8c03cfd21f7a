// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What QPs of every type have in common: their queues, and the objects that they use. */
#include <stdlib.h>

#include "provider.h"

static void free_qp(struct hwcnt_qp *qp)
{
	free(qp->receives.buffers.slots);
	free(qp->sends.pieces);
	free(qp->sends.copies);
	free(qp->builder);
	free(qp);
}

static void count_uses(const struct ibv_qp *qp, int change)
{
	to_pd(qp->pd)->users += change;
	to_cq(qp->send_cq)->users += change;
	to_cq(qp->recv_cq)->users += change;
	if (qp->srq)
		to_srq(qp->srq)->users += change;
}

static bool is_offered(const struct hwcnt_context *context, enum ibv_qp_type type)
{
	if (type == IBV_QPT_RC || type == IBV_QPT_UC || type == IBV_QPT_UD)
		return has_rdma(context);
	return type == IBV_QPT_RAW_PACKET;
}

static bool is_cq_of(const struct ibv_cq *cq, const struct ibv_context *context)
{
	return cq && cq->context == context;
}

static int create_rdma_qp(struct hwcnt_qp *qp)
{
	struct hwcnt_context *owner = to_context(qp->ibv.context);
	struct ibv_port_attr port = {};
	int error = hwcnt_query_port(qp->ibv.context, HWCNT_PORT, &port);

	qp->datagram_mtu = port.active_mtu;
	return error ?: owner->transport->create_qp(owner->session, qp);
}

struct ibv_qp *hwcnt_create_plain_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr,
				     bool has_builder)
{
	struct ibv_qp_cap cap = attr->cap;
	struct hwcnt_qp *qp;
	int error;

	if (!is_offered(to_context(pd->context), attr->qp_type))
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
		error = is_raw_qp(qp) ? hwcnt_create_raw_qp(qp) : create_rdma_qp(qp);
	if (error) {
		free_qp(qp);
		return fail_with(error);
	}
	count_uses(&qp->ibv, 1);
	attr->cap = qp->cap;
	return &qp->ibv;
}

struct ibv_qp *hwcnt_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	return hwcnt_create_plain_qp(pd, attr, false);
}

int hwcnt_destroy_qp(struct ibv_qp *ibv)
{
	struct hwcnt_context *owner = to_context(ibv->context);
	struct hwcnt_qp *qp = to_qp(ibv);
	int error = is_raw_qp(qp) ?
			    hwcnt_destroy_raw_qp(qp) :
			    destroy_result(owner->transport->destroy_qp(owner->session, qp));

	if (error)
		return error;
	hwcnt_detach_comp_cntrs(qp);
	hwcnt_cq_forget(to_cq(ibv->send_cq), qp);
	hwcnt_cq_forget(to_cq(ibv->recv_cq), qp);
	count_uses(ibv, -1);
	free_qp(qp);
	return 0;
}
