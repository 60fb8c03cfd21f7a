// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes the QPs and CQs that a forked child has inherited its own, when it first uses them. */
#include <errno.h>
#include <string.h>

#include "hooks.h"

/* A thread that the child does not have may have held the locks. */
static void free_locks(struct queue *queue)
{
	memset(&queue->posting, 0, sizeof(queue->posting));
	memset(&queue->retiring, 0, sizeof(queue->retiring));
}

void adopt_cq_locked(struct tracked_cq *cq)
{
	const struct recorder *recorder = cq->context->recorder;

	if (!is_inherited(&cq->generation))
		return;
	memset(&cq->lock, 0, sizeof(cq->lock));
	/* A QP that is found through this is taken to have been adopted. */
	cq->last_qp = NULL;
	if (recorder->is_shared)
		cq->record = recorder->open_cq(cq) ?: &cq->private_record;
	__atomic_store_n(&cq->generation, tracking_generation, __ATOMIC_RELEASE);
}

void adopt_cq(struct tracked_cq *cq)
{
	int error = errno;

	tracking_lock();
	adopt_cq_locked(cq);
	tracking_unlock();
	errno = error;
}

static void renew_record(struct tracked_qp *qp)
{
	/* Where nothing that is written is read. */
	static struct qp_record unread;
	struct qp_record *record = qp->context->recorder->open_qp(qp);

	qp->has_record = record;
	qp->record = record ?: &unread;
	take_over_gaps(qp);
	queue_set_record(&qp->send, qp->record, &qp->record->send);
	queue_set_record(&qp->receive, qp->record, &qp->record->receive);
}

void adopt_qp(struct tracked_qp *qp)
{
	int error = errno;

	tracking_lock();
	if (is_inherited(&qp->generation)) {
		if (qp->send_cq)
			adopt_cq_locked(qp->send_cq);
		if (qp->receive_cq)
			adopt_cq_locked(qp->receive_cq);
		free_locks(&qp->send);
		free_locks(&qp->receive);
		if (qp->context->recorder->is_shared)
			renew_record(qp);
		__atomic_store_n(&qp->generation, tracking_generation, __ATOMIC_RELEASE);
	}
	tracking_unlock();
	errno = error;
}
