// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The lock of all that is tracked, and what a fork does to it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "hooks.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
unsigned int tracking_generation;

void tracking_lock(void)
{
	pthread_mutex_lock(&mutex);
}

void tracking_unlock(void)
{
	pthread_mutex_unlock(&mutex);
}

/* Most children only execute a program, so each object waits until it is used. */
static void start_child(void)
{
	tracking_generation++;
	tracking_unlock();
}

static void prepare(void)
{
	lock_prepare();
	pthread_atfork(tracking_lock, tracking_unlock, start_child);
}

void prepare_tracking(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, prepare);
}

/* A thread that the child does not have may have held the locks. */
static void free_locks(struct queue *queue)
{
	memset(&queue->posting, 0, sizeof(queue->posting));
	memset(&queue->retiring, 0, sizeof(queue->retiring));
}

static void adopt_cq_locked(struct tracked_cq *cq)
{
	const struct recorder *recorder = cq->context->recorder;

	if (!is_inherited(&cq->generation))
		return;
	memset(&cq->lock, 0, sizeof(cq->lock));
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

bool is_code(const void *address)
{
	Dl_info unused;

	return address && dladdr(address, &unused);
}

void *allocate_lines(size_t size)
{
	void *lines = aligned_alloc(CACHE_LINE, size);

	return lines ? memset(lines, 0, size) : NULL;
}
