// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Polling, of plain and of extended CQs, and the completions that succeed. */
#include <errno.h>

#include "drivers.h"
#include "hooks.h"

/* A UD completion's length includes the room for a GRH. */
#define GRH_LENGTH 40

/* The latency includes the time until the program polled. */
static void time_request(struct qp_record *record, const struct cq_record *cq,
			 const struct request *request, uint64_t now)
{
	record->latencies[latency_bucket(ticks_between(request->posted, now))]++;
	note_wait(record, cq, request, false);
}

/* Finds the request whose completion this is, for a QP that may signal all without being asked. */
static uint64_t find_unflagged(struct tracked_qp *qp, uint64_t wr_id, uint64_t flagged)
{
	struct queue *queue = &qp->send;

	if (qp->signalling == SIGNALS_UNKNOWN) {
		if (flagged != NO_POSITION || queue_find(queue, wr_id, false) == NO_POSITION)
			return flagged;
		qp->signalling = SIGNALS_ALL;
	}
	/* They were posted before that was known. */
	for (uint64_t position = queue_tail(queue); position < queue_head(queue); position++) {
		struct request *request = queue_at(queue, position);

		request->is_signalled = true;
		if (request->wr_id == wr_id)
			return position;
	}
	return NO_POSITION;
}

static uint64_t find_completed(struct tracked_qp *qp, uint64_t wr_id)
{
	enum signalling signalling = atomic_load_explicit(&qp->signalling, memory_order_relaxed);
	uint64_t position = NO_POSITION;

	if (signalling != SIGNALS_ALL)
		position = queue_find(&qp->send, wr_id, true);
	if (signalling == SIGNALS_BY_FLAG)
		return position;
	return find_unflagged(qp, wr_id, position);
}

static void count_unmatched(struct qp_record *record)
{
	__atomic_fetch_add(&record->unmatched, 1, __ATOMIC_RELAXED);
}

static void count_send(struct tracked_qp *qp, const struct tracked_cq *cq, const struct ibv_wc *wc,
		       uint64_t now)
{
	struct queue *queue = &qp->send;
	const struct request *request;
	uint64_t position;

	if (queue->evicted) {
		queue->evicted--;
		return;
	}
	position = find_completed(qp, wc->wr_id);
	if (position == NO_POSITION) {
		/* ibv_bind_mw() posts by itself. */
		if (wc->opcode != IBV_WC_BIND_MW)
			count_unmatched(qp->record);
		return;
	}
	request = queue_at(queue, position);
	count_success(qp->record, request);
	if (request->posted)
		time_request(qp->record, cq->record, request, now);
	queue->record->last_completed = now;
	queue_retire(queue, position, true);
}

/* Returns whether the completion can be of a receive that was posted to this QP. */
static bool retire_receive(struct tracked_qp *qp, uint64_t wr_id)
{
	struct queue *queue = &qp->receive;
	uint64_t position;

	if (qp->has_srq)
		return true;
	if (queue->evicted) {
		queue->evicted--;
		return true;
	}
	position = queue_find(queue, wr_id, false);
	if (position != NO_POSITION)
		queue_retire(queue, position, false);
	/* On EFA a write with an immediate may need no receive. */
	return position != NO_POSITION || qp->type == IBV_QPT_DRIVER;
}

static void note_receives_left(struct tracked_qp *qp)
{
	struct qp_record *record = qp->record;

	if (qp->srq)
		record->was_left_empty = --qp->srq->receives == 0;
	else if (!qp->has_srq)
		record->was_left_empty = queue_tail(&qp->receive) == queue_head(&qp->receive);
	record->ran_empty += record->was_left_empty;
}

static void count_receive(struct tracked_qp *qp, const struct ibv_wc *wc, uint64_t now)
{
	struct qp_record *record = qp->record;
	struct tally *tally = &record->tallies[OPERATION_RECEIVE];
	unsigned int tag_flags = 0;
	uint32_t length = wc->byte_len;

	if (wc->opcode == IBV_WC_TM_RECV)
		tag_flags = wc->wc_flags & (IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID);
	/* A second completion follows when the data is there. */
	if (tag_flags == IBV_WC_TM_MATCH)
		return;
	/* Software devices leave a destroyed QP's completions in the CQ, and reuse its number. */
	if (!retire_receive(qp, wc->wr_id)) {
		count_unmatched(record);
		return;
	}
	if (qp->type == IBV_QPT_UD && length >= GRH_LENGTH)
		length -= GRH_LENGTH;
	RECORD_ADD(tally->messages, 1);
	RECORD_ADD(tally->bytes, length);
	record->received_sizes[size_bucket(length)]++;
	record->receive.last_completed = now;
	/* A message that matched a tag has used no receive of the SRQ. */
	if (!tag_flags)
		note_receives_left(qp);
}

static struct tracked_qp *find_by_number(struct tracked_cq *cq, uint32_t number)
{
	struct tracked_qp *qp = cq->last_qp;

	if (qp && qp->number == number)
		return qp;
	qp = map_find(key_of_number(cq, number));
	if (!qp)
		return NULL;
	if (is_inherited(&qp->generation))
		adopt_qp(qp);
	cq->last_qp = qp;
	return qp;
}

static void count_completion(struct tracked_qp *qp, const struct tracked_cq *cq,
			     const struct ibv_wc *wc, uint64_t now)
{
	if (wc->status != IBV_WC_SUCCESS) {
		count_failure(qp, cq, wc, now);
	} else if (!(wc->opcode & IBV_WC_RECV)) {
		lock_take(&qp->send.retiring);
		count_send(qp, cq, wc, now);
		lock_release(&qp->send.retiring);
	} else if (wc->opcode <= IBV_WC_RECV_RDMA_WITH_IMM || wc->opcode == IBV_WC_TM_RECV ||
		   wc->opcode == IBV_WC_TM_NO_TAG) {
		lock_take(&qp->receive.retiring);
		count_receive(qp, wc, now);
		lock_release(&qp->receive.retiring);
	} else if (wc->opcode == IBV_WC_DRIVER2) {
		/* Of a request that the program has built itself, for mlx5dv_wr_raw_wqe(). */
		mark_gap(qp->record, GAP_DIRECT_QUEUES);
	}
}

/*
 * The thread may have been stopped after the provider's call, so the earlier time is the sure one.
 */
static void note_poll(struct cq_record *record, uint64_t now, bool is_empty)
{
	if (is_empty) {
		RECORD_SET(record->last_empty, record->last_polled);
		RECORD_SET(record->last_drained, now);
	}
	RECORD_SET(record->last_polled, now);
}

/* A program may poll a broken CQ for ever, so only the first error in a row takes the lock. */
static void note_outcome(struct tracked_cq *cq, bool has_failed, uint64_t now)
{
	if (has_failed == cq->is_failing)
		return;
	cq->is_failing = has_failed;
	if (!has_failed)
		return;
	tracking_lock();
	for (struct tracked_qp *qp = cq->context->qps; qp; qp = qp->next) {
		if (is_inherited(&qp->generation))
			continue;
		if (qp->send_cq == cq)
			qp->record->send.poll_failed = now;
		if (qp->receive_cq == cq)
			qp->record->receive.poll_failed = now;
	}
	tracking_unlock();
	suspect_device(cq->context);
}

int hook_poll(struct ibv_cq *ibv, int entries, struct ibv_wc *wc)
{
	struct tracked_cq *cq = find_cq(ibv);
	uint64_t now;
	int count;

	if (!cq)
		return find_context(ibv->context)->real.poll_cq(ibv, entries, wc);
	lock_take(&cq->lock);
	count = cq->poll(ibv, entries, wc);
	now = read_ticks(cq->clock);
	for (int i = 0; i < count; i++) {
		struct tracked_qp *qp = find_by_number(cq, wc[i].qp_num);

		if (qp)
			count_completion(qp, cq, &wc[i], now);
	}
	note_poll(cq->record, now, count >= 0 && count < entries);
	note_outcome(cq, count < 0, now);
	lock_release(&cq->lock);
	return count;
}

/* @wc has succeeded, and its opcode is a request's even if it is a receive. */
static void correct_opcode(struct tracked_qp *qp, const struct tracked_cq *cq, struct ibv_wc *wc)
{
	enum failed_queue queue = choose_queue(qp, cq, wc);

	if (queue == FAILED_IN_RECEIVE_QUEUE)
		wc->opcode = IBV_WC_RECV;
	else if (queue == FAILED_IN_EITHER || (qp->has_srq && cq == qp->receive_cq))
		mark_gap(qp->record, GAP_LOST_REQUESTS);
}

static void read_success(struct tracked_qp *qp, const struct tracked_cq *cq, struct ibv_cq_ex *ex,
			 struct ibv_wc *wc)
{
	wc->opcode = ex->read_opcode(ex);
	if (misreads_receive_opcodes(cq->context->table.driver_id) && !(wc->opcode & IBV_WC_RECV))
		correct_opcode(qp, cq, wc);
	if (wc->opcode & IBV_WC_RECV && ex->read_byte_len)
		wc->byte_len = ex->read_byte_len(ex);
	if (wc->opcode == IBV_WC_TM_RECV)
		wc->wc_flags = ex->read_wc_flags(ex);
}

static void count_current(struct tracked_cq *cq, struct ibv_cq_ex *ex, uint64_t now)
{
	struct ibv_wc wc = { .wr_id = ex->wr_id, .status = ex->status };
	struct tracked_qp *qp;

	if (!ex->read_qp_num) {
		if (!(RECORD_GET(cq->gaps) & GAP_NO_QP_NUMBERS)) {
			tracking_lock();
			add_gap(cq->context, &cq->gaps, GAP_NO_QP_NUMBERS);
			tracking_unlock();
		}
		return;
	}
	qp = find_by_number(cq, ex->read_qp_num(ex));
	if (!qp)
		return;
	if (wc.status == IBV_WC_SUCCESS)
		read_success(qp, cq, ex, &wc);
	else
		wc.vendor_err = ex->read_vendor_err(ex);
	count_completion(qp, cq, &wc, now);
}

static void note_result(struct tracked_cq *cq, struct ibv_cq_ex *ex, int error)
{
	uint64_t now = read_ticks(cq->clock);

	if (!error)
		count_current(cq, ex, now);
	note_poll(cq->record, now, error == ENOENT);
	note_outcome(cq, error && error != ENOENT, now);
}

/* The lock is held until ibv_end_poll(), as the provider's own is, or their order could vary. */
static int hook_start_poll(struct ibv_cq_ex *ex, struct ibv_poll_cq_attr *attr)
{
	struct tracked_cq *cq = map_get(key_of(ex));
	int error;

	if (is_inherited(&cq->generation))
		adopt_cq(cq);
	lock_take(&cq->lock);
	error = cq->start_poll(ex, attr);
	note_result(cq, ex, error);
	if (error)
		lock_release(&cq->lock);
	else
		cq->is_in_session = true;
	return error;
}

static int hook_next_poll(struct ibv_cq_ex *ex)
{
	struct tracked_cq *cq = map_get(key_of(ex));
	int error = cq->next_poll(ex);

	if (cq->is_in_session)
		note_result(cq, ex, error);
	return error;
}

/* A session may have begun before the CQ was hooked. */
static void hook_end_poll(struct ibv_cq_ex *ex)
{
	struct tracked_cq *cq = map_get(key_of(ex));
	bool was_in_session = cq->is_in_session;

	cq->is_in_session = false;
	cq->end_poll(ex);
	if (was_in_session)
		lock_release(&cq->lock);
}

void hook_extended_cq(struct tracked_cq *cq)
{
	struct ibv_cq_ex *ex = (struct ibv_cq_ex *)cq->ibv;

	cq->start_poll = ex->start_poll;
	cq->next_poll = ex->next_poll;
	cq->end_poll = ex->end_poll;
	/* Another thread may be polling, and must find the end hooked if the start was. */
	__atomic_store_n(&ex->end_poll, hook_end_poll, __ATOMIC_RELEASE);
	__atomic_store_n(&ex->next_poll, hook_next_poll, __ATOMIC_RELEASE);
	__atomic_store_n(&ex->start_poll, hook_start_poll, __ATOMIC_RELEASE);
}
