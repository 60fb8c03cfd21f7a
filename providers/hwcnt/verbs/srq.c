// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Shared receive queues, of which the firmware knows nothing. Each raw packet QP keeps a ring of
 * its own, and is offered every free buffer. An offer cannot be taken back, so when another QP has
 * used the buffer, the frame stays in its ring until the next one is posted.
 */
#include <stdlib.h>

#include <utlist.h>

#include "provider.h"

struct ibv_srq *hwcnt_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init)
{
	struct hwcnt_context *context = to_context(pd->context);
	atomic_uint *count = &context->nsrqs;
	const struct ibv_srq_attr *attr = &init->attr;
	struct hwcnt_srq *srq;
	int error;

	if (!attr->max_wr || attr->max_wr > HWCNT_MAX_QP_WR || attr->max_sge > HWCNT_MAX_SGE)
		return fail_with(EINVAL);
	srq = calloc(1, sizeof(*srq));
	if (!srq)
		return NULL;
	error = ++*count > HWCNT_MAX_SRQ ?
			ENOSPC :
			hwcnt_alloc_buffers(&srq->buffers, attr->max_wr, attr->max_sge);
	if (error) {
		--*count;
		free(srq);
		return fail_with(error);
	}
	pthread_mutex_init(&srq->lock, NULL);
	pthread_mutex_lock(&context->lock);
	DL_APPEND(context->srqs, srq);
	pthread_mutex_unlock(&context->lock);
	to_pd(pd)->users++;
	return &srq->ibv;
}

int hwcnt_modify_srq(struct ibv_srq *ibv, struct ibv_srq_attr *attr, int mask)
{
	struct hwcnt_srq *srq = to_srq(ibv);

	if (!has_rdma(to_context(ibv->context)) || mask & ~IBV_SRQ_LIMIT)
		return EOPNOTSUPP;
	if (!mask)
		return 0;
	if (attr->srq_limit > srq->buffers.depth)
		return EINVAL;
	pthread_mutex_lock(&srq->lock);
	srq->limit = attr->srq_limit;
	pthread_mutex_unlock(&srq->lock);
	return 0;
}

int hwcnt_query_srq(struct ibv_srq *ibv, struct ibv_srq_attr *attr)
{
	struct hwcnt_srq *srq = to_srq(ibv);

	pthread_mutex_lock(&srq->lock);
	*attr = (struct ibv_srq_attr){ .max_wr = srq->buffers.depth,
				       .max_sge = srq->buffers.max_pieces,
				       .srq_limit = srq->limit };
	pthread_mutex_unlock(&srq->lock);
	return 0;
}

int hwcnt_destroy_srq(struct ibv_srq *ibv)
{
	struct hwcnt_context *context = to_context(ibv->context);
	struct hwcnt_srq *srq = to_srq(ibv);

	if (srq->users)
		return EBUSY;
	if (srq->events)
		context->transport->settle_srq(context->session, srq);
	pthread_mutex_lock(&context->lock);
	DL_DELETE(context->srqs, srq);
	pthread_mutex_unlock(&context->lock);
	context->nsrqs--;
	to_pd(ibv->pd)->users--;
	free(srq->buffers.slots);
	free(srq);
	return 0;
}

void hwcnt_offer_shared_buffers(struct hwcnt_qp *qp)
{
	struct hwcnt_ring *ring = qp->receives.ring;
	u32 completed = qp->receives.completed;
	u32 available = count_buffers(buffers_of(qp));

	if (available > ring->posted - completed)
		hwcnt_store_release(&ring->posted, completed + available);
}

void hwcnt_join_srq(struct hwcnt_qp *qp)
{
	struct hwcnt_srq *srq = to_srq(qp->ibv.srq);

	pthread_mutex_lock(&srq->lock);
	DL_APPEND2(srq->qps, qp, prev_sharer, next_sharer);
	hwcnt_offer_shared_buffers(qp);
	pthread_mutex_unlock(&srq->lock);
}

void hwcnt_leave_srq(struct hwcnt_qp *qp)
{
	DL_DELETE2(to_srq(qp->ibv.srq)->qps, qp, prev_sharer, next_sharer);
}

/* The event of a frame that found no buffer has come too early, and has been used up. */
static void announce_waiting_frames(struct hwcnt_qp *qp)
{
	struct hwcnt_ring *ring = qp->receives.ring;

	if (qp->ibv.recv_cq->channel && hwcnt_load(&ring->delivered) != qp->receives.completed)
		hwcnt_report(qp, 0, 0);
}

int hwcnt_post_srq_recv(struct ibv_srq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct hwcnt_context *context = to_context(ibv->context);
	struct hwcnt_srq *srq = to_srq(ibv);
	bool was_empty, has_rings;
	int error;

	pthread_mutex_lock(&srq->lock);
	has_rings = srq->qps;
	was_empty = !count_buffers(&srq->buffers);
	error = hwcnt_add_buffers(&srq->buffers, &wr);
	for (struct hwcnt_qp *qp = srq->qps; qp; qp = qp->next_sharer) {
		if (was_empty && count_buffers(&srq->buffers))
			announce_waiting_frames(qp);
		hwcnt_offer_shared_buffers(qp);
	}
	pthread_mutex_unlock(&srq->lock);
	if (error)
		*bad_wr = wr;
	if (has_rings && context->transport->want_frames)
		context->transport->want_frames(context->session, false);
	return error;
}
