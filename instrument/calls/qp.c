// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The making, the changing and the ending of tracked QPs. */
#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

#include "drivers.h"
#include "hooks.h"

/* For a provider that does not tell. No card takes more. */
#define MOST_SGES 64

/* What must be found out before tracking_lock() is taken. */
struct description {
	struct ibv_qp_cap cap;
	enum signalling signalling;
	bool is_extended;
	struct wr_calls wr;
	bool is_send_cq_extended;
	bool is_receive_cq_extended;
	uint32_t gaps;
};

static struct description describe(const struct tracked_context *context, struct ibv_qp *ibv,
				   const struct ibv_qp_init_attr *created)
{
	struct description description = { .signalling = SIGNALS_UNKNOWN };
	struct ibv_qp_init_attr queried = { .sq_sig_all = 1 };
	struct ibv_qp_attr attr = {};

	if (created) {
		description.cap = created->cap;
		description.signalling = created->sq_sig_all ? SIGNALS_ALL : SIGNALS_BY_FLAG;
	} else if (!context->real.query_qp(ibv, &attr, IBV_QP_CAP, &queried)) {
		description.cap = queried.cap;
		if (!queried.sq_sig_all)
			description.signalling = SIGNALS_BY_FLAG;
		else if (reports_signalling(context->table.driver_id))
			description.signalling = SIGNALS_ALL;
	}
	if (refuses_unsignalled_requests(context->table.driver_id))
		description.signalling = SIGNALS_ALL;
	description.is_extended = read_wr_calls(context, ibv, &description.wr);
	description.is_send_cq_extended = is_extended_cq(context, ibv->send_cq);
	description.is_receive_cq_extended = is_extended_cq(context, ibv->recv_cq);
	description.gaps = find_gaps(context, ibv);
	return description;
}

static bool add_numbers(struct tracked_qp *qp)
{
	if (qp->send_cq && !map_add(key_of_number(qp->send_cq, qp->number), qp))
		return false;
	if (!qp->receive_cq || qp->receive_cq == qp->send_cq)
		return true;
	return map_add(key_of_number(qp->receive_cq, qp->number), qp);
}

/* Waits for a thread that is counting a completion of the QP. */
static void remove_number(struct tracked_qp *qp, struct tracked_cq *cq)
{
	if (!cq)
		return;
	if (is_inherited(&cq->generation))
		adopt_cq(cq);
	lock_take(&cq->lock);
	map_remove(key_of_number(cq, qp->number));
	if (cq->last_qp == qp)
		cq->last_qp = NULL;
	lock_release(&cq->lock);
}

static void remove_numbers(struct tracked_qp *qp)
{
	remove_number(qp, qp->send_cq);
	if (qp->receive_cq != qp->send_cq)
		remove_number(qp, qp->receive_cq);
}

static bool join_queues(struct tracked_qp *qp, const struct description *description)
{
	struct ibv_qp *ibv = qp->ibv;

	if (ibv->send_cq) {
		qp->send_cq = track_cq(qp->context, ibv->send_cq, description->is_send_cq_extended);
		if (!qp->send_cq)
			return false;
	}
	if (ibv->recv_cq) {
		qp->receive_cq =
			track_cq(qp->context, ibv->recv_cq, description->is_receive_cq_extended);
		if (!qp->receive_cq)
			return false;
	}
	if (ibv->srq && qp->clock != RECORD_CLOCK_NONE)
		qp->srq = track_srq(qp->context, ibv->srq);
	return true;
}

static void count_users(struct tracked_qp *qp, int change)
{
	if (qp->send_cq)
		qp->send_cq->qps += change;
	if (qp->receive_cq)
		qp->receive_cq->qps += change;
	if (qp->srq)
		qp->srq->qps += change;
}

static void start_queues(struct tracked_qp *qp, const struct ibv_qp_cap *cap)
{
	struct qp_record *record = qp->record;
	uint32_t room = cap->max_send_wr;

	if (has_requests_of_varying_size(qp->context->table.driver_id))
		room = 0;
	queue_init(&qp->send, room, qp->send_cq ? &qp->send_cq->ibv : NULL);
	queue_init(&qp->receive, cap->max_recv_wr, qp->receive_cq ? &qp->receive_cq->ibv : NULL);
	queue_set_record(&qp->send, record, &record->send);
	queue_set_record(&qp->receive, record, &record->receive);
	record->send.depth = cap->max_send_wr;
	record->receive.depth = qp->has_srq ? 0 : cap->max_recv_wr;
}

static struct tracked_qp *add_qp(struct tracked_context *context, struct ibv_qp *ibv,
				 const struct description *description)
{
	struct tracked_qp *qp = allocate_lines(sizeof(*qp));

	if (!qp)
		return NULL;
	qp->generation = tracking_generation;
	qp->clock = context->recorder->clock;
	qp->signalling = description->signalling;
	qp->number = ibv->qp_num;
	qp->max_sge = description->cap.max_send_sge ?: MOST_SGES;
	qp->type = ibv->qp_type;
	qp->context = context;
	qp->has_srq = ibv->srq;
	qp->has_cancellable_posts = has_cancellable_posts(context->table.driver_id);
	qp->ibv = ibv;
	if (join_queues(qp, description))
		qp->record = context->recorder->open_qp(qp);
	if (!qp->record) {
		free(qp);
		return NULL;
	}
	qp->has_record = true;
	mark_gap(qp->record, description->gaps);
	take_over_gaps(qp);
	start_queues(qp, &description->cap);
	count_users(qp, 1);
	DL_APPEND(context->qps, qp);

	if (!add_numbers(qp) || !map_add(key_of(ibv), qp))
		mark_gap(qp->record, GAP_LOST_REQUESTS);
	else if (description->is_extended)
		hook_wr_calls(qp, &description->wr);
	return qp;
}

int track_qp(struct tracked_context *context, struct ibv_qp *ibv,
	     const struct ibv_qp_init_attr *created, struct tracked_qp **qp)
{
	struct description description;

	*qp = find_qp(ibv);
	if (*qp)
		return 0;
	description = describe(context, ibv, created);
	tracking_lock();
	*qp = map_find(key_of(ibv)) ?: add_qp(context, ibv, &description);
	tracking_unlock();
	return *qp ? 0 : ENOMEM;
}

bool replace_record(struct tracked_qp *qp)
{
	const struct recorder *recorder = qp->context->recorder;
	struct qp_record *record;

	remove_numbers(qp);
	lock_take(&qp->send.posting);
	lock_take(&qp->receive.posting);
	tracking_lock();
	record = recorder->open_qp(qp);
	if (record) {
		recorder->close_qp(qp);
		qp->record = record;
		queue_set_record(&qp->send, record, &record->send);
		queue_set_record(&qp->receive, record, &record->receive);
	}
	tracking_unlock();
	lock_release(&qp->receive.posting);
	lock_release(&qp->send.posting);
	if (!add_numbers(qp))
		mark_gap(qp->record, GAP_LOST_REQUESTS);
	return record;
}

static void remove_keys(struct tracked_qp *qp)
{
	map_remove(key_of(qp->ibv));
	remove_numbers(qp);
}

static void release_qp(struct tracked_qp *qp)
{
	const struct recorder *recorder = qp->context->recorder;

	tracking_lock();
	if (qp->has_record && !(recorder->is_shared && is_inherited(&qp->generation)))
		recorder->close_qp(qp);
	count_users(qp, -1);
	DL_DELETE(qp->context->qps, qp);
	tracking_unlock();
	queue_free(&qp->send);
	queue_free(&qp->receive);
	free(qp);
}

void forget_qp(struct tracked_qp *qp)
{
	remove_keys(qp);
	release_qp(qp);
}

int hook_destroy_qp(struct ibv_qp *ibv)
{
	struct tracked_context *context = find_context(ibv->context);
	struct tracked_qp *qp = map_find(key_of(ibv));
	int error;

	if (!qp)
		return context->real.destroy_qp(ibv);
	/* Once the provider has freed it, another thread may get its address or its number. */
	remove_keys(qp);
	error = context->real.destroy_qp(ibv);
	if (!error)
		release_qp(qp);
	else if (!map_add(key_of(ibv), qp) || !add_numbers(qp))
		mark_gap(qp->record, GAP_LOST_REQUESTS);
	return error;
}

static void *wr_complete_of(const struct tracked_qp *qp)
{
	return qp->wr.complete ? ((struct ibv_qp_ex *)qp->ibv)->wr_complete : NULL;
}

int hook_modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask)
{
	struct tracked_context *context = find_context(ibv->context);
	struct tracked_qp *qp = find_qp(ibv);
	void *wr_complete = qp ? wr_complete_of(qp) : NULL;
	int error = context->real.modify_qp(ibv, attr, mask);

	if (!qp)
		return error;
	/* mlx5 does this when a QP is reset, and when it gets ready to send. */
	if (wr_complete_of(qp) != wr_complete)
		rehook_wr_complete(qp);
	/* mlx5's DC targets get their numbers late. */
	if (qp->number != ibv->qp_num) {
		remove_numbers(qp);
		qp->number = ibv->qp_num;
		if (!add_numbers(qp))
			mark_gap(qp->record, GAP_LOST_REQUESTS);
	}
	if (!error && mask & IBV_QP_STATE && attr->qp_state == IBV_QPS_RESET) {
		queue_clear(&qp->send);
		queue_clear(&qp->receive);
	}
	return error;
}
