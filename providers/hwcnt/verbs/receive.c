// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A raw packet QP's receive queue: the ring, whose frames fill its own buffers or its SRQ's. */
#include <net/ethernet.h>
#include <string.h>

#include "provider.h"

int hwcnt_create_ring_for(struct hwcnt_qp *qp, u64 frames, u32 cq_depth, u32 flags)
{
	struct hwcnt_context *context = to_context(qp->ibv.context);
	struct hwcnt_receive_queue *queue = &qp->receives;
	struct hwcnt_cmd_port port = { .port = HWCNT_PORT };
	struct hwcnt_cmd_create_ring cmd = { .cq_depth = cq_depth, .flags = flags };
	struct hwcnt_ring *ring;
	u64 size;
	int error;

	if (!queue->ring_size) {
		error = hwcnt_command(context, HWCNT_OP_QUERY_PORT, &port, sizeof(port),
				      sizeof(port), NULL);
		if (error)
			return error;
		size = (frames + 1) *
		       HWCNT_RECORD_SIZE(port.link.mtu + ETH_HLEN + 2 * HWCNT_VLAN_SIZE);
		cmd.size =
			power_of_two_from(MIN(MAX(size, HWCNT_RING_MIN_SIZE), HWCNT_RING_MAX_SIZE));
		error = hwcnt_command(context, HWCNT_OP_CREATE_RING, &cmd, sizeof(cmd), 0, qp);
		if (error)
			return error;
		queue->ring_size = cmd.size;
	}
	error = context->transport->map_ring(context->session, qp, &ring);
	if (!error)
		queue->ring = ring;
	return error;
}

/* With room for a full frame in each buffer. A QP that only anchors flows never pays for this. */
int hwcnt_create_ring(struct hwcnt_qp *qp)
{
	const struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);
	u32 flags = (cq->has_times ? HWCNT_RING_TIMES : 0) |
		    (cq->ibv.channel ? HWCNT_RING_NOTIFIES : 0);

	return hwcnt_create_ring_for(qp, buffers_of(qp)->depth, cq->ibv.cqe, flags);
}

static int post(struct hwcnt_qp *qp, struct ibv_recv_wr **wr)
{
	struct hwcnt_receive_queue *queue = &qp->receives;
	u32 before = queue->buffers.posted;
	int error = hwcnt_add_buffers(&queue->buffers, wr);
	u32 posted = queue->buffers.posted;

	if (qp->state != IBV_QPS_ERR)
		hwcnt_store_release(&queue->ring->posted, posted);
	else if (posted != before)
		hwcnt_report(qp, posted - before, HWCNT_NOTICE_FAILURE);
	return error;
}

int hwcnt_post_raw_recv(struct hwcnt_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct hwcnt_context *context = to_context(qp->ibv.context);
	int error;

	pthread_mutex_lock(&qp->lock);
	if (qp->state == IBV_QPS_RESET || qp->ibv.srq)
		error = EINVAL;
	else
		error = qp->receives.ring ? 0 : hwcnt_create_ring(qp);
	if (!error)
		error = post(qp, &wr);
	pthread_mutex_unlock(&qp->lock);
	if (error)
		*bad_wr = wr;
	if (context->transport->want_frames)
		context->transport->want_frames(context->session, false);
	return error;
}

/* Only this process could have spoilt a record. Even so, none leads out of the ring. */
enum ibv_wc_status hwcnt_take_record(struct hwcnt_receive_queue *queue,
				     struct hwcnt_completion *completion, const u8 **frame)
{
	const char *records = (const char *)queue->ring + HWCNT_RING_HEADER_SIZE;
	u32 offset = queue->position & (queue->ring_size - 1);
	const struct hwcnt_record *record = (const void *)(records + offset);

	if (record->length == HWCNT_RECORD_WRAP) {
		queue->position += queue->ring_size - offset;
		record = (const void *)records;
		offset = 0;
	}
	completion->length = hwcnt_load(&record->length);
	completion->tag = record->tag;
	completion->time_ns = record->time_ns;
	if (HWCNT_RECORD_SIZE(completion->length) > queue->ring_size - offset)
		return IBV_WC_GENERAL_ERR;
	queue->position += HWCNT_RECORD_SIZE(completion->length);
	*frame = record->frame;
	return IBV_WC_SUCCESS;
}

static enum ibv_wc_status scatter(struct ibv_pd *pd, const struct hwcnt_buffer *buffer,
				  const u8 *frame, u32 length)
{
	for (u32 i = 0; length && i < buffer->count; i++) {
		u32 size = MIN(length, buffer->pieces[i].length);
		void *to;

		if (!size)
			continue;
		to = hwcnt_resolve(pd, &buffer->pieces[i], IBV_ACCESS_LOCAL_WRITE);
		if (!to)
			return IBV_WC_LOC_PROT_ERR;
		memcpy(to, frame, size);
		frame += size;
		length -= size;
	}
	return length ? IBV_WC_LOC_LEN_ERR : IBV_WC_SUCCESS;
}

void hwcnt_fill_buffer(struct ibv_pd *pd, const struct hwcnt_buffer *buffer, const u8 *frame,
		       struct hwcnt_completion *completion)
{
	completion->status = scatter(pd, buffer, frame, completion->length);
	if (!completion->status && hwcnt_verify_checksums(frame, completion->length))
		completion->flags = IBV_WC_IP_CSUM_OK;
}

static void complete(struct hwcnt_qp *qp, const struct hwcnt_buffer *buffer, bool has_frame,
		     struct hwcnt_completion *completion)
{
	struct hwcnt_receive_queue *queue = &qp->receives;
	const u8 *frame;

	*completion = (struct hwcnt_completion){
		.wr_id = buffer->wr_id,
		.qp_number = qp->ibv.qp_num,
		.status = IBV_WC_WR_FLUSH_ERR,
		.opcode = IBV_WC_RECV,
	};
	if (!has_frame || queue->has_failed)
		return;
	completion->status = hwcnt_take_record(queue, completion, &frame);
	if (!completion->status)
		hwcnt_fill_buffer(receive_pd(qp), buffer, frame, completion);
	queue->has_failed = completion->status;
}

/* With @flushes, buffers complete though no frame is left for them. */
static int fill_buffers(struct hwcnt_qp *qp, bool flushes, struct hwcnt_completion *completions,
			int wanted)
{
	pthread_rwlock_t *regions = &to_context(qp->ibv.context)->regions.lock;
	struct hwcnt_receive_queue *queue = &qp->receives;
	struct hwcnt_comp_cntr *cntr = qp->cntrs[ABI_CNTR_RECV];
	struct hwcnt_buffers *buffers = buffers_of(qp);
	u32 most = MIN(count_buffers(buffers), (u32)wanted), count;
	struct hwcnt_ring *ring = queue->ring;

	if (!most)
		return 0;
	pthread_rwlock_rdlock(regions);
	for (count = 0; count < most && (queue->position != queue->produced || flushes); count++)
		complete(qp, buffer_at(buffers, buffers->taken + count),
			 queue->position != queue->produced, &completions[count]);
	pthread_rwlock_unlock(regions);

	queue->completed += count;
	hwcnt_store_release(&buffers->taken, buffers->taken + count);
	hwcnt_store_release(&ring->consumed_bytes, queue->position);
	hwcnt_store_release(&ring->consumed, queue->completed);
	/* Last, since a program that sees the count may post to the slots that are now free. */
	for (u32 i = 0; cntr && i < count; i++)
		hwcnt_count_completion(cntr, completions[i].status, completions[i].length);
	return (int)count;
}

int hwcnt_take_receives(struct hwcnt_qp *qp, struct hwcnt_completion *completions, int wanted)
{
	struct hwcnt_receive_queue *queue = &qp->receives;
	/* First: once this is set, no more frames come. An SRQ's buffers stay for its other QPs. */
	bool flushes = !qp->ibv.srq && (qp->state == IBV_QPS_ERR || queue->has_failed);
	struct hwcnt_ring *ring = queue->ring;
	int count;

	if (!ring)
		return 0;
	/* This line is the firmware's, so it is left alone until what was seen there is used up. */
	if (queue->position == queue->produced || flushes) {
		bool overrun = hwcnt_load_acquire(&ring->overrun);

		queue->produced = hwcnt_load_acquire(&ring->produced_bytes);
		to_cq(qp->ibv.recv_cq)->overrun |= overrun;
	}
	if (queue->position == queue->produced && !flushes)
		return 0;

	lock_srq_of(qp);
	count = fill_buffers(qp, flushes, completions, wanted);
	unlock_srq_of(qp);
	if (queue->has_failed && qp->state != IBV_QPS_ERR)
		hwcnt_fail_qp(qp);
	return count;
}

void hwcnt_complete_counted_receives(struct hwcnt_qp *qp)
{
	struct hwcnt_cq *cq = to_cq(qp->ibv.recv_cq);
	struct hwcnt_completion completion;
	bool has_fitted = true;
	u32 left;

	if (!qp->cntrs[ABI_CNTR_RECV] || !qp->take_receives)
		return;
	/* Bounded, since other threads may post buffers as fast as frames fill them. */
	left = buffers_of(qp)->depth;
	for (; left && qp->take_receives(qp, &completion, 1); left--) {
		completion.qp = qp;
		/* Not hwcnt_cq_add(), which would lose what came before an overrun of the ring. */
		if (hwcnt_cq_is_full(cq))
			has_fitted = false;
		else
			cq->entries[cq->head++ & cq->mask] = completion;
	}
	if (!has_fitted) {
		cq->overrun = true;
		hwcnt_report(qp, 0, HWCNT_NOTICE_OVERRUN);
	}
}

bool hwcnt_has_frames(struct hwcnt_qp *qp)
{
	const struct hwcnt_receive_queue *queue = &qp->receives;

	return queue->ring && queue->position != hwcnt_load_acquire(&queue->ring->produced_bytes) &&
	       count_buffers(buffers_of(qp));
}

bool hwcnt_awaits_frames(struct hwcnt_qp *qp)
{
	return hwcnt_qp_state_receives(qp->state) && count_buffers(buffers_of(qp));
}

void hwcnt_reset_receives(struct hwcnt_qp *qp)
{
	struct hwcnt_receive_queue *queue = &qp->receives;
	struct hwcnt_ring *ring = queue->ring;

	if (!ring)
		return;
	lock_srq_of(qp);
	queue->position = queue->produced = ring->consumed_bytes = ring->produced_bytes;
	queue->completed = ring->consumed = ring->posted = ring->delivered;
	queue->has_failed = false;
	if (qp->ibv.srq)
		hwcnt_offer_shared_buffers(qp);
	else
		queue->buffers.taken = queue->buffers.posted = queue->completed;
	unlock_srq_of(qp);
}
