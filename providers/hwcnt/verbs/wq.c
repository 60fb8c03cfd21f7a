// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Work queues: posted buffers, and the frames that RSS QPs have handed over for them. */
#include <stdlib.h>

#include <utlist.h>

#include "rss.h"

static int post_recv(struct ibv_wq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct hwcnt_context *context = to_context(ibv->context);
	struct hwcnt_qp *qp = to_wq(ibv)->qp;
	struct hwcnt_buffers *buffers = &qp->receives.buffers;
	u32 before;
	int error;

	pthread_mutex_lock(&context->rss_lock);
	before = buffers->posted;
	error = qp->state == IBV_QPS_RESET ? EINVAL : hwcnt_add_buffers(buffers, &wr);
	if (qp->state != IBV_QPS_ERR)
		hwcnt_offer_wq_buffers(context);
	else if (buffers->posted != before)
		hwcnt_report(qp, buffers->posted - before, HWCNT_NOTICE_FAILURE);
	pthread_mutex_unlock(&context->rss_lock);
	if (error)
		*bad_wr = wr;
	if (context->transport->want_frames)
		context->transport->want_frames(context->session, false);
	return error;
}

static void keep_oldest_frames(struct hwcnt_wq *wq, u32 count)
{
	for (; wq->frames && wq->nframes > count; wq->nframes--) {
		struct hwcnt_held_frame *newest = wq->frames->prev;

		// NOLINTNEXTLINE(clang-analyzer-*): the first links to the last
		DL_DELETE(wq->frames, newest);
		free(newest);
	}
}

/* With the CQ's lock held, and the context's for RSS. */
static void enter_state(struct hwcnt_wq *wq, enum ibv_wq_state state)
{
	struct hwcnt_receive_queue *queue = &wq->qp->receives;

	if (state == wq->ibv.state)
		return;
	wq->ibv.state = state;
	if (state == IBV_WQS_RDY) {
		wq->qp->state = IBV_QPS_RTR;
	} else if (state == IBV_WQS_RESET) {
		wq->qp->state = IBV_QPS_RESET;
		keep_oldest_frames(wq, 0);
		queue->buffers.taken = queue->buffers.posted;
		queue->has_failed = false;
	} else {
		wq->qp->state = IBV_QPS_ERR;
		keep_oldest_frames(wq, count_buffers(&queue->buffers));
		/* The firmware has counted a completion for each frame. */
		hwcnt_report(wq->qp, count_spare_buffers(wq), HWCNT_NOTICE_FAILURE);
	}
}

static bool can_modify(enum ibv_wq_state from, const struct ibv_wq_attr *attr)
{
	if (attr->attr_mask & IBV_WQ_ATTR_CURR_STATE && attr->curr_wq_state != from)
		return false;
	return !(attr->attr_mask & IBV_WQ_ATTR_STATE) || attr->wq_state == IBV_WQS_RESET ||
	       attr->wq_state == IBV_WQS_ERR ||
	       (attr->wq_state == IBV_WQS_RDY && from != IBV_WQS_ERR);
}

int hwcnt_modify_wq(struct ibv_wq *ibv, struct ibv_wq_attr *attr)
{
	struct hwcnt_context *context = to_context(ibv->context);
	int error;

	if (attr->attr_mask & ~(IBV_WQ_ATTR_STATE | IBV_WQ_ATTR_CURR_STATE | IBV_WQ_ATTR_FLAGS))
		return EINVAL;
	if (attr->attr_mask & IBV_WQ_ATTR_FLAGS && attr->flags & attr->flags_mask)
		return EOPNOTSUPP;
	pthread_mutex_lock(&to_cq(ibv->cq)->lock);
	pthread_mutex_lock(&context->rss_lock);
	error = can_modify(ibv->state, attr) ? 0 : EINVAL;
	if (!error && attr->attr_mask & IBV_WQ_ATTR_STATE) {
		/* What has arrived belongs to the state that ends. */
		hwcnt_spread_frames(context);
		enter_state(to_wq(ibv), attr->wq_state);
	}
	pthread_mutex_unlock(&context->rss_lock);
	pthread_mutex_unlock(&to_cq(ibv->cq)->lock);
	return error;
}

int hwcnt_destroy_wq(struct ibv_wq *ibv)
{
	struct hwcnt_wq *wq = to_wq(ibv);
	int error = wq->tables ? EBUSY : hwcnt_destroy_qp(&wq->qp->ibv);

	if (error)
		return error;
	keep_oldest_frames(wq, 0);
	free(wq);
	return 0;
}

static struct hwcnt_held_frame *take_oldest(struct hwcnt_held_frame **frames)
{
	struct hwcnt_held_frame *oldest = *frames;

	if (oldest)
		DL_DELETE(*frames, oldest);
	return oldest;
}

/* Without a frame, the buffer is flushed. */
static void complete(struct hwcnt_wq *wq, const struct hwcnt_buffer *buffer,
		     const struct hwcnt_held_frame *frame, struct hwcnt_completion *completion)
{
	struct hwcnt_receive_queue *queue = &wq->qp->receives;

	if (frame && !queue->has_failed) {
		*completion = frame->completion;
		hwcnt_fill_buffer(wq->ibv.pd, buffer, frame->bytes, completion);
		queue->has_failed = completion->status;
	} else {
		*completion = (struct hwcnt_completion){ .status = IBV_WC_WR_FLUSH_ERR };
	}
	completion->wr_id = buffer->wr_id;
	completion->qp_number = wq->ibv.wq_num;
	completion->opcode = IBV_WC_RECV;
}

static int take_receives(struct hwcnt_qp *qp, struct hwcnt_completion *completions, int wanted)
{
	struct hwcnt_wq *wq = qp->wq;
	struct hwcnt_context *context = to_context(wq->ibv.context);
	struct hwcnt_buffers *buffers = &wq->qp->receives.buffers;
	struct hwcnt_held_frame *frames = NULL, *frame;
	u32 count, nframes;

	pthread_mutex_lock(&context->rss_lock);
	hwcnt_spread_frames(context);
	count = MIN(count_buffers(buffers), (u32)wanted);
	for (nframes = 0; nframes < count && (frame = take_oldest(&wq->frames)); nframes++)
		DL_APPEND(frames, frame);
	pthread_mutex_unlock(&context->rss_lock);
	if (wq->qp->state != IBV_QPS_ERR)
		count = nframes;
	if (!count)
		return 0;

	/* Outside the lock for RSS, so that the pollers of different CQs copy in parallel. */
	pthread_rwlock_rdlock(&context->regions.lock);
	for (u32 i = 0; i < count; i++) {
		frame = take_oldest(&frames);
		complete(wq, buffer_at(buffers, buffers->taken + i), frame, &completions[i]);
		free(frame);
	}
	pthread_rwlock_unlock(&context->regions.lock);

	pthread_mutex_lock(&context->rss_lock);
	wq->nframes -= nframes;
	hwcnt_store_release(&buffers->taken, buffers->taken + count);
	/* The program may poll no more, and the rings must not look as if it had frames to take. */
	hwcnt_spread_frames(context);
	if (wq->qp->receives.has_failed)
		enter_state(wq, IBV_WQS_ERR);
	pthread_mutex_unlock(&context->rss_lock);
	return (int)count;
}

struct ibv_wq *hwcnt_create_wq(struct ibv_context *context, struct ibv_wq_init_attr *attr)
{
	struct ibv_qp_init_attr behind = {
		.send_cq = attr->cq,
		.recv_cq = attr->cq,
		.cap = { .max_recv_wr = attr->max_wr, .max_recv_sge = attr->max_sge },
		.qp_type = IBV_QPT_RAW_PACKET,
	};
	struct hwcnt_wq *wq;

	if (!attr->pd || attr->pd->context != context || !attr->cq || !attr->max_wr)
		return fail_with(EINVAL);
	/* Only a poll finds out whose a frame is, so nothing could wake a sleeper. */
	if (attr->cq->channel || attr->wq_type != IBV_WQT_RQ ||
	    attr->comp_mask & ~IBV_WQ_INIT_ATTR_FLAGS || (attr->comp_mask && attr->create_flags))
		return fail_with(EOPNOTSUPP);
	wq = calloc(1, sizeof(*wq));
	if (!wq)
		return NULL;
	wq->qp = to_qp(hwcnt_create_qp(attr->pd, &behind));
	if (!wq->qp) {
		int error = errno;

		free(wq);
		return fail_with(error);
	}
	wq->ibv = (struct ibv_wq){
		.context = context,
		.pd = attr->pd,
		.cq = attr->cq,
		.wq_num = wq->qp->ibv.qp_num,
		.state = IBV_WQS_RESET,
		.wq_type = IBV_WQT_RQ,
		.post_recv = post_recv,
	};
	pthread_mutex_lock(&to_cq(attr->cq)->lock);
	wq->qp->wq = wq;
	wq->qp->take_receives = take_receives;
	pthread_mutex_unlock(&to_cq(attr->cq)->lock);
	return &wq->ibv;
}
