// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ibv_post_send() and ibv_post_recv(). */
#include <errno.h>

#include "hooks.h"

/* Not in the headers of every release. */
#define WR_ATOMIC_WRITE 15

static enum operation operation_of(unsigned int opcode)
{
	switch (opcode) {
	case IBV_WR_SEND:
	case IBV_WR_SEND_WITH_IMM:
	case IBV_WR_SEND_WITH_INV:
	case IBV_WR_TSO:
		return OPERATION_SEND;
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		return OPERATION_WRITE;
	case IBV_WR_RDMA_READ:
		return OPERATION_READ;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
	case WR_ATOMIC_WRITE:
		return OPERATION_ATOMIC;
	default:
		return OPERATION_OTHER;
	}
}

static void stage_sends(struct tracked_qp *qp, const struct ibv_send_wr *wr)
{
	for (; wr; wr = wr->next) {
		enum operation operation = operation_of(wr->opcode);
		struct request *request = stage_send(qp, wr->wr_id, wr->send_flags, operation);

		if (!request)
			return;
		if (operation != OPERATION_OTHER)
			request->length = sum_lengths(qp, wr->sg_list, wr->num_sge);
		if (wr->opcode == IBV_WR_TSO)
			request->length += wr->tso.hdr_sz;
	}
}

/* The position of @bad, in a list that was staged from @start on. @start if it is not there. */
static uint64_t position_of_send(const struct queue *queue, uint64_t start,
				 const struct ibv_send_wr *wr, const struct ibv_send_wr *bad)
{
	for (uint64_t position = start; wr && position <= queue->staged; wr = wr->next, position++)
		if (wr == bad)
			return position;
	return start;
}

static uint64_t position_of_receive(const struct queue *queue, uint64_t start,
				    const struct ibv_recv_wr *wr, const struct ibv_recv_wr *bad)
{
	for (uint64_t position = start; wr && position <= queue->staged; wr = wr->next, position++)
		if (wr == bad)
			return position;
	return start;
}

static void release_posting(void *queue)
{
	lock_release(&((struct queue *)queue)->posting);
}

/* Only where it is needed, since the handler costs as much as the counting. */
static int post_cancellably(struct tracked_qp *qp, struct ibv_send_wr *wr,
			    struct ibv_send_wr **bad_wr)
{
	int error;

	pthread_cleanup_push(release_posting, &qp->send);
	error = qp->context->real.post_send(qp->ibv, wr, bad_wr);
	pthread_cleanup_pop(false);
	return error;
}

/*
 * Soft-iWARP returns 0 if it accepts only the start of a list, and just its bad_wr tells. Other
 * providers leave that alone when they succeed, so it may still be from an earlier call.
 */
static int post_sends(struct tracked_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr,
		      struct ibv_send_wr **refused)
{
	static struct ibv_send_wr untouched;
	struct ibv_send_wr *bad = &untouched;
	int error;

	if (qp->has_cancellable_posts)
		error = post_cancellably(qp, wr, bad_wr ? &bad : NULL);
	else
		error = qp->context->real.post_send(qp->ibv, wr, bad_wr ? &bad : NULL);
	*refused = NULL;
	if (bad != &untouched) {
		*bad_wr = bad;
		*refused = bad;
	}
	return error;
}

/* For a provider that has not said why it refused the request at @position. */
static int find_refusal(const struct queue *queue, uint64_t position)
{
	return position - queue_tail(queue) >= queue->record->depth ? ENOMEM : EINVAL;
}

void note_refusal(const struct tracked_qp *qp, struct queue *queue, int error)
{
	bool had_refused = queue->record->refused;

	queue_note_refusal(queue, error, read_ticks(qp->clock));
	if (!had_refused && queue->record->refused)
		suspect_device(qp->context);
}

int hook_post_send(struct ibv_qp *ibv, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct tracked_qp *qp = find_qp(ibv);
	struct ibv_send_wr *refused;
	struct queue *queue;
	uint64_t start;
	int error;

	if (!qp)
		return find_context(ibv->context)->real.post_send(ibv, wr, bad_wr);
	queue = &qp->send;
	begin_batch(qp);
	start = queue->staged;
	stage_sends(qp, wr);
	queue_publish(queue);

	error = post_sends(qp, wr, bad_wr, &refused);
	if (error || refused) {
		uint64_t position = position_of_send(queue, start, wr, refused);

		queue_withdraw(queue, position);
		note_refusal(qp, queue, error ?: find_refusal(queue, position));
	} else if (qp->has_lost_request) {
		mark_gap(qp->record, GAP_LOST_REQUESTS);
	}
	queue_note_depth(queue);
	lock_release(&queue->posting);
	return error;
}

static bool stage_receives(struct queue *queue, const struct ibv_recv_wr *wr)
{
	for (; wr; wr = wr->next) {
		struct request *request = queue_stage(queue, true);

		if (!request)
			return false;
		*request = (struct request){ .wr_id = wr->wr_id,
					     .operation = OPERATION_RECEIVE,
					     .is_signalled = true };
	}
	return true;
}

int hook_post_receive(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct tracked_qp *qp = find_qp(ibv);
	struct queue *queue;
	bool has_staged_all;
	uint64_t start;
	int error;

	if (!qp)
		return find_context(ibv->context)->real.post_recv(ibv, wr, bad_wr);
	queue = &qp->receive;
	lock_take(&queue->posting);
	start = queue->staged;
	has_staged_all = stage_receives(queue, wr);
	queue_publish(queue);

	error = qp->context->real.post_recv(ibv, wr, bad_wr);
	if (error) {
		queue_withdraw(queue,
			       position_of_receive(queue, start, wr, bad_wr ? *bad_wr : NULL));
		note_refusal(qp, queue, error);
	} else if (!has_staged_all) {
		mark_gap(qp->record, GAP_LOST_REQUESTS);
	}
	queue_note_depth(queue);
	lock_release(&queue->posting);
	return error;
}
