// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdlib.h>

#include "queue.h"

#define FIRST_SIZE 16
/* For a provider that does not tell its depth. */
#define DEEPEST_QUEUE 65536

void queue_init(struct queue *queue, uint32_t depth, struct ibv_cq *const *cq)
{
	queue->depth = depth ?: DEEPEST_QUEUE;
	queue->cq = cq;
	queue->staged_signalled = NO_POSITION;
}

/*
 * A request that so many accepted ones follow has left the queue, and has not failed: after a
 * failure every request is flushed, so no more are accepted than the queue and the CQ hold.
 * Providers may have rounded both up without saying so, and the CQ may have been resized.
 */
static uint64_t find_limit(const struct queue *queue)
{
	const struct ibv_cq *cq = queue->cq ? *queue->cq : NULL;

	return 2 * ((uint64_t)queue->depth + (cq ? cq->cqe : 0)) + FIRST_SIZE;
}

void queue_free(struct queue *queue)
{
	free(queue->ring);
}

/* Software devices free a request's place before it is polled, so a program need never signal. */
static void evict(struct queue *queue, uint64_t limit)
{
	uint64_t tail = queue_tail(queue), end = queue_head(queue) - limit;

	for (; tail < end; tail++) {
		const struct request *request = queue_at(queue, tail);

		if (request->operation != OPERATION_RECEIVE && !queue->has_failed)
			count_success(queue->qp_record, request);
		queue->evicted += request->is_signalled;
	}
	queue_set_tail(queue, tail);
}

static bool grow(struct queue *queue)
{
	uint64_t size = queue->size ? 2 * queue->size : FIRST_SIZE;
	int error = errno;
	struct request *ring = reallocarray(NULL, size, sizeof(*ring));

	errno = error;
	if (!ring)
		return false;
	for (uint64_t position = queue_tail(queue); position < queue->staged; position++)
		ring[position & (size - 1)] = *queue_at(queue, position);
	free(queue->ring);
	queue->ring = ring;
	RECORD_SET(queue->size, size);
	return true;
}

bool queue_make_room(struct queue *queue)
{
	uint64_t limit = find_limit(queue);
	bool has_room = true;

	/* No provider accepts such a list, and it may have no end. */
	if (queue->staged - queue_head(queue) >= limit)
		return false;
	lock_take(&queue->retiring);
	if (queue_head(queue) - queue_tail(queue) >= 2 * limit)
		evict(queue, limit);
	else
		has_room = grow(queue);
	lock_release(&queue->retiring);
	return has_room;
}

static uint64_t find_signalled_end(const struct queue *queue)
{
	uint64_t end = queue->staged, tail = queue_tail(queue);

	while (end > tail && !queue_at(queue, end - 1)->is_signalled)
		end--;
	return end;
}

static void unstage(struct queue *queue, uint64_t position)
{
	while (queue->staged > position)
		queue->staged_sends -=
			queue_at(queue, --queue->staged)->operation == OPERATION_SEND;
}

void queue_withdraw(struct queue *queue, uint64_t position)
{
	uint64_t tail;

	queue->staged_signalled = NO_POSITION;
	if (position >= queue_head(queue)) {
		unstage(queue, queue_head(queue));
		return;
	}
	lock_take(&queue->retiring);
	tail = queue_tail(queue);
	unstage(queue, position > tail ? position : tail);
	queue->record->signalled_end = find_signalled_end(queue);
	queue_publish(queue);
	queue_set_tail(queue, tail);
	lock_release(&queue->retiring);
}

void queue_note_refusal(struct queue *queue, int error, uint64_t now)
{
	struct queue_record *record = queue->record;

	/* Some providers return a negative errno, and ibv_wr_complete() has ENOSPC on others. */
	if (error < 0)
		error = -error;
	if (error != ENOMEM && error != ENOSPC) {
		if (!record->refused++) {
			record->first_refused = now;
			record->first_refusal = error;
		}
	} else if (!record->full++) {
		record->first_full = now;
		record->posted_when_full = record->posted;
		record->unsignalled_when_full = record->posted - record->signalled_end;
	}
}

void queue_clear(struct queue *queue)
{
	lock_take(&queue->posting);
	lock_take(&queue->retiring);
	queue_set_tail(queue, queue_head(queue));
	queue->evicted = 0;
	queue->has_failed = false;
	lock_release(&queue->retiring);
	lock_release(&queue->posting);
}

void queue_set_record(struct queue *queue, struct qp_record *qp_record, struct queue_record *record)
{
	queue->qp_record = qp_record;
	queue->record = record;
	queue->staged = queue_head(queue);
	queue->staged_signalled = NO_POSITION;
	queue->staged_sends = 0;
	record->posted = queue->staged;
	record->signalled_end = find_signalled_end(queue);
	queue_set_tail(queue, queue_tail(queue));
}
