// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Completions with an error. They tell a wr_id and a QP, but not the operation or even the queue.
 */
#include "hooks.h"

static bool is_only_for_requests(enum ibv_wc_status status)
{
	return status == IBV_WC_RETRY_EXC_ERR || status == IBV_WC_RNR_RETRY_EXC_ERR ||
	       status == IBV_WC_BAD_RESP_ERR || status == IBV_WC_RESP_TIMEOUT_ERR ||
	       status == IBV_WC_MW_BIND_ERR;
}

/* A responder can get these too, but a request that fits is far likelier. */
static bool is_remote(enum ibv_wc_status status)
{
	return status == IBV_WC_REM_ACCESS_ERR || status == IBV_WC_REM_OP_ERR ||
	       status == IBV_WC_REM_INV_REQ_ERR;
}

static bool holds(struct queue *queue, uint64_t wr_id)
{
	bool is_found;

	lock_take(&queue->retiring);
	is_found = queue_find(queue, wr_id, false) != NO_POSITION;
	lock_release(&queue->retiring);
	return is_found;
}

enum failed_queue choose_queue(struct tracked_qp *qp, const struct tracked_cq *cq,
			       const struct ibv_wc *wc)
{
	bool fits_send, fits_receive;

	if (cq != qp->send_cq)
		return FAILED_IN_RECEIVE_QUEUE;
	if (cq != qp->receive_cq || is_only_for_requests(wc->status))
		return FAILED_IN_SEND_QUEUE;
	fits_send = holds(&qp->send, wc->wr_id);
	if (fits_send && is_remote(wc->status))
		return FAILED_IN_SEND_QUEUE;
	fits_receive = qp->has_srq ? !fits_send : holds(&qp->receive, wc->wr_id);
	if (fits_send == fits_receive)
		return FAILED_IN_EITHER;
	return fits_send ? FAILED_IN_SEND_QUEUE : FAILED_IN_RECEIVE_QUEUE;
}

/* Any request with this wr_id may be the one, up to the first whose success would have shown. */
static bool are_candidates_alike(const struct queue *queue, uint64_t position)
{
	const struct request *first = queue_at(queue, position), *request = first;

	while (!request->is_signalled && ++position < queue_head(queue)) {
		request = queue_at(queue, position);
		if (request->wr_id == first->wr_id &&
		    (request->operation != first->operation || request->length != first->length))
			return false;
	}
	return true;
}

/*
 * Had an earlier request not succeeded, it would have been flushed before this one. Of several
 * with one wr_id the oldest is taken, so that none counts which may have failed.
 */
static void retire_failed(struct queue *queue, struct failure *failure)
{
	uint64_t position;

	lock_take(&queue->retiring);
	position = queue_find(queue, failure->request.wr_id, false);
	if (position != NO_POSITION) {
		failure->is_request_known = !queue->has_failed &&
					    failure->queue != FAILED_IN_EITHER &&
					    are_candidates_alike(queue, position);
		failure->request = *queue_at(queue, position);
		queue->record->last_completed = failure->time;
		queue_retire(queue, position, !queue->has_failed);
	}
	queue->has_failed = true;
	lock_release(&queue->retiring);
}

static void retire(struct tracked_qp *qp, struct failure *failure)
{
	if (failure->queue == FAILED_IN_SEND_QUEUE) {
		retire_failed(&qp->send, failure);
		return;
	}
	if (qp->srq)
		qp->srq->receives--;
	retire_failed(&qp->receive, failure);
	if (failure->queue == FAILED_IN_EITHER) {
		/* If it was a request's after all, the receive's completion will retire that. */
		lock_take(&qp->send.retiring);
		qp->send.has_failed = true;
		lock_release(&qp->send.retiring);
	}
}

static bool can_flush(struct queue *queue, uint64_t wr_id)
{
	bool can;

	lock_take(&queue->retiring);
	can = queue->has_failed || queue->evicted || queue_find(queue, wr_id, false) != NO_POSITION;
	lock_release(&queue->retiring);
	return can;
}

/* Soft-iWARP flushes a QP as it is destroyed, and gives its number to the next one. */
static bool is_earlier_qps_flush(struct tracked_qp *qp, uint64_t wr_id)
{
	return !qp->has_srq && !can_flush(&qp->send, wr_id) && !can_flush(&qp->receive, wr_id) &&
	       !(RECORD_GET(qp->record->gaps) & GAP_LOST_REQUESTS);
}

void count_failure(struct tracked_qp *qp, const struct tracked_cq *cq, const struct ibv_wc *wc,
		   uint64_t now)
{
	struct qp_record *record = qp->record;
	bool is_flush = wc->status == IBV_WC_WR_FLUSH_ERR;
	struct failure failure = {
		.time = now,
		.status = wc->status,
		.vendor_error = wc->vendor_err,
		.queue = choose_queue(qp, cq, wc),
		.request.wr_id = wc->wr_id,
	};

	if (is_flush && is_earlier_qps_flush(qp, wc->wr_id))
		return;
	retire(qp, &failure);
	if (is_flush && failure.request.posted)
		note_wait(record, cq->record, &failure.request, true);
	if (__atomic_fetch_add(is_flush ? &record->flushed : &record->errors, 1, __ATOMIC_RELAXED))
		return;
	if (is_flush)
		record->first_flush = failure;
	else
		record->first_error = failure;
	if (is_flush && !RECORD_GET(record->errors) && !RECORD_GET(record->stopped))
		suspect_device(qp->context);
}
