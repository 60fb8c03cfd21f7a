// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An RSS QP is an ordinary one in RTR, whose ring serves the work queues of a table. */
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "rss.h"

static int refuse_send(struct hwcnt_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	*bad_wr = wr;
	return EINVAL;
}

static int refuse_receive(struct hwcnt_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	*bad_wr = wr;
	return EINVAL;
}

static int refuse_change(struct hwcnt_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	return EOPNOTSUPP;
}

/* It has no builder, which alone posts a whole list. */
static const struct hwcnt_qp_ops rss_ops = {
	.post_send = refuse_send,
	.post_recv = refuse_receive,
	.modify = refuse_change,
	.query = hwcnt_query_raw_qp,
};

static int check(const struct ibv_qp_init_attr_ex *attr)
{
	const struct ibv_rx_hash_conf *hash = &attr->rx_hash_conf;

	if ((attr->comp_mask & HWCNT_RSS_ATTRS) != HWCNT_RSS_ATTRS)
		return EINVAL;
	if (attr->qp_type != IBV_QPT_RAW_PACKET || attr->send_cq ||
	    attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS ||
	    hash->rx_hash_function != IBV_RX_HASH_FUNC_TOEPLITZ ||
	    hash->rx_hash_fields_mask & ~(u64)HWCNT_HASH_FIELDS)
		return EOPNOTSUPP;
	if (attr->srq || !attr->rwq_ind_tbl || attr->rwq_ind_tbl->context != attr->pd->context ||
	    hash->rx_hash_key_len != HWCNT_HASH_KEY_SIZE || !hash->rx_hash_key)
		return EINVAL;
	return 0;
}

static struct ibv_cq *create_hidden_cq(struct ibv_context *context)
{
	struct ibv_cq *cq = hwcnt_create_cq(context, 1, NULL, 0);

	if (!cq)
		return NULL;
	/* The library does this for the CQs that pass through it. */
	cq->context = context;
	pthread_mutex_init(&cq->mutex, NULL);
	pthread_cond_init(&cq->cond, NULL);
	return cq;
}

static int start(struct hwcnt_rss *rss)
{
	struct ibv_qp_attr init = { .qp_state = IBV_QPS_INIT, .port_num = HWCNT_PORT };
	struct ibv_qp_attr ready = { .qp_state = IBV_QPS_RTR };
	u64 frames = 1; /* the record that is given back late */
	u32 flags = 0;
	int error;

	for (u32 i = 0; i < rss->table->nmembers; i++) {
		const struct hwcnt_qp *member = rss->table->members[i]->qp;

		frames += member->cap.max_recv_wr;
		if (to_cq(member->ibv.recv_cq)->has_times)
			flags = HWCNT_RING_TIMES;
	}
	error = hwcnt_create_ring_for(rss->qp, frames, UINT32_MAX, flags);
	if (!error)
		error = rss->qp->ops->modify(rss->qp, &init, IBV_QP_STATE | IBV_QP_PORT);
	return error ?: rss->qp->ops->modify(rss->qp, &ready, IBV_QP_STATE);
}

static int create_ordinary_qp(struct hwcnt_rss *rss, const struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_qp_init_attr ordinary = { .qp_context = attr->qp_context,
					     .qp_type = IBV_QPT_RAW_PACKET };
	int error;

	rss->cq = ordinary.send_cq = ordinary.recv_cq = create_hidden_cq(attr->pd->context);
	if (!rss->cq)
		return errno;
	rss->qp = to_qp(hwcnt_create_qp(attr->pd, &ordinary));
	error = rss->qp ? start(rss) : errno;
	if (error && rss->qp)
		hwcnt_destroy_qp(&rss->qp->ibv);
	if (error)
		hwcnt_destroy_cq(rss->cq);
	return error;
}

static void enlist(struct hwcnt_rss *rss)
{
	struct hwcnt_context *context = to_context(rss->cq->context);

	rss->qp->ibv.send_cq = rss->qp->ibv.recv_cq = NULL;
	pthread_mutex_lock(&context->rss_lock);
	DL_APPEND(context->rss_qps, rss);
	hwcnt_offer_wq_buffers(context);
	pthread_mutex_unlock(&context->rss_lock);
}

static void delist(struct hwcnt_rss *rss)
{
	struct hwcnt_context *context = to_context(rss->cq->context);

	pthread_mutex_lock(&context->rss_lock);
	/* The work queues outlive the ring, and still complete what it has received. */
	hwcnt_spread_frames(context);
	DL_DELETE(context->rss_qps, rss);
	pthread_mutex_unlock(&context->rss_lock);
	rss->qp->ibv.send_cq = rss->qp->ibv.recv_cq = rss->cq;
}

struct ibv_qp *hwcnt_create_rss_qp(struct ibv_qp_init_attr_ex *attr)
{
	struct hwcnt_rss *rss;
	int error = check(attr);

	if (error)
		return fail_with(error);
	rss = calloc(1, sizeof(*rss));
	if (!rss)
		return NULL;
	rss->table = (struct hwcnt_table *)attr->rwq_ind_tbl;
	rss->hash.fields = attr->rx_hash_conf.rx_hash_fields_mask;
	memcpy(rss->hash.key, attr->rx_hash_conf.rx_hash_key, sizeof(rss->hash.key));
	error = create_ordinary_qp(rss, attr);
	if (error || !rss->qp) {
		free(rss);
		return fail_with(error);
	}
	rss->qp->rss = rss;
	rss->qp->ops = &rss_ops;
	rss->qp->ibv.state = IBV_QPS_RTR;
	rss->table->users++;
	enlist(rss);
	attr->cap = rss->qp->cap;
	return &rss->qp->ibv;
}

int hwcnt_destroy_rss_qp(struct hwcnt_rss *rss)
{
	int error;

	delist(rss);
	error = hwcnt_destroy_qp(&rss->qp->ibv);
	if (error) {
		enlist(rss);
		return error;
	}
	hwcnt_destroy_cq(rss->cq);
	rss->table->users--;
	free(rss);
	return 0;
}
