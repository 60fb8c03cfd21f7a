/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The requests of a send or receive queue that are not known to have completed. A completion tells
 * only a wr_id, and an unsignalled request has none, so this is where the rest is looked up.
 *
 * One thread may post while another polls. The locks are taken in the order CQ, posting, retiring.
 */
#ifndef HWCNT_CALLS_QUEUE_H
#define HWCNT_CALLS_QUEUE_H

#include <infiniband/verbs.h>

#include "lock.h"
#include "records/records.h"

#define NO_POSITION UINT64_MAX

struct queue {
	/* Held during the provider's call too, so that both have the requests in one order. */
	alignas(CACHE_LINE) struct lock posting;
	uint64_t staged; /* the position after the last request, published or not */
	uint64_t staged_signalled; /* that of the first signalled one that is not published */
	uint64_t staged_signalled_end;
	uint64_t staged_sends; /* as the record's sends, published or not */
	_Atomic uint64_t head; /* the position after the published ones */
	uint32_t depth;
	struct ibv_cq *const *cq;

	/* These change only under both locks. */
	struct request *ring;
	uint64_t size; /* a power of two, or 0 */
	struct queue_record *record;
	struct qp_record *qp_record;

	alignas(CACHE_LINE) struct lock retiring;
	_Atomic uint64_t tail;
	uint64_t evicted; /* signalled requests that were retired before their completions came */
	bool has_failed; /* so an error no longer shows that earlier requests succeeded */
};

static inline struct request *queue_at(const struct queue *queue, uint64_t position)
{
	return &queue->ring[position & (queue->size - 1)];
}

static inline uint64_t queue_head(const struct queue *queue)
{
	return atomic_load_explicit(&queue->head, memory_order_acquire);
}

static inline uint64_t queue_tail(const struct queue *queue)
{
	return atomic_load_explicit(&queue->tail, memory_order_acquire);
}

/* Whether a post has ever reached the hook, even one that failed. It needs no lock. */
static inline bool was_posted_to(const struct queue *queue)
{
	return RECORD_GET(queue->size);
}

/* A load that spans several recent stores would have to wait for them to reach the cache. */
static inline void copy_request(struct request *to, const struct request *from)
{
	to->wr_id = RECORD_GET(from->wr_id);
	to->posted = RECORD_GET(from->posted);
	to->length = RECORD_GET(from->length);
	to->operation = RECORD_GET(from->operation);
	to->is_signalled = RECORD_GET(from->is_signalled);
}

/* Under the lock for posting. */

bool queue_make_room(struct queue *queue);

/* Returns the request to fill in, or NULL if it cannot be kept. */
static inline struct request *queue_stage(struct queue *queue, bool is_signalled)
{
	if (queue->staged - queue_tail(queue) >= queue->size && !queue_make_room(queue))
		return NULL;
	if (is_signalled) {
		if (queue->staged_signalled == NO_POSITION)
			queue->staged_signalled = queue->staged;
		queue->staged_signalled_end = queue->staged + 1;
	}
	return queue_at(queue, queue->staged++);
}

/* Comes before the provider's call, since another thread may poll before that returns. */
static inline void queue_publish(struct queue *queue)
{
	struct queue_record *record = queue->record;

	if (queue->staged_signalled != NO_POSITION) {
		if (record->signalled_end <= queue_tail(queue)) {
			copy_request(&record->first_signalled,
				     queue_at(queue, queue->staged_signalled));
			record->first_signalled_position = queue->staged_signalled;
		}
		record->signalled_end = queue->staged_signalled_end;
		queue->staged_signalled = NO_POSITION;
	}
	record->posted = queue->staged;
	record->sends = queue->staged_sends;
	atomic_store_explicit(&queue->head, queue->staged, memory_order_release);
}

static inline void queue_note_depth(struct queue *queue)
{
	uint64_t outstanding = queue->staged - queue_tail(queue);

	if (outstanding > queue->record->most_outstanding)
		queue->record->most_outstanding = outstanding;
}

/* Forgets the requests from @position on, which the provider has not accepted. */
void queue_withdraw(struct queue *queue, uint64_t position);
/* Records that a post has failed with @error. */
void queue_note_refusal(struct queue *queue, int error, uint64_t now);

/* Under the lock for retiring. */

static inline void count_success(struct qp_record *record, const struct request *request)
{
	struct tally *tally = &record->tallies[request->operation];

	RECORD_ADD(tally->messages, 1);
	RECORD_ADD(tally->bytes, request->length);
	if (request->operation != OPERATION_OTHER)
		record->sent_sizes[size_bucket(request->length)]++;
}

/* Also tells the record which signalled request is the oldest now. */
static inline void queue_set_tail(struct queue *queue, uint64_t tail)
{
	uint64_t head = queue_head(queue), next = tail;

	while (next < head && !queue_at(queue, next)->is_signalled)
		next++;
	if (next < head)
		queue->record->next_signalled = *queue_at(queue, next);
	else
		queue->record->next_signalled.is_signalled = false;
	queue->record->retired = tail;
	atomic_store_explicit(&queue->tail, tail, memory_order_release);
}

/* The oldest request with @wr_id, or NO_POSITION. */
static inline uint64_t queue_find(const struct queue *queue, uint64_t wr_id, bool must_be_signalled)
{
	uint64_t head = queue_head(queue);

	for (uint64_t position = queue_tail(queue); position < head; position++) {
		const struct request *request = queue_at(queue, position);

		if (request->wr_id == wr_id && (request->is_signalled || !must_be_signalled))
			return position;
	}
	return NO_POSITION;
}

/*
 * Retires the request at @position, and the unsignalled ones before it, which count if they
 * @have_succeeded. Signalled ones stay, since EFA completes requests in any order.
 */
static inline void queue_retire(struct queue *queue, uint64_t position, bool have_succeeded)
{
	uint64_t old_tail = queue_tail(queue), tail = position + 1;

	while (position-- > old_tail) {
		const struct request *request = queue_at(queue, position);

		if (request->is_signalled)
			*queue_at(queue, --tail) = *request;
		else if (have_succeeded)
			count_success(queue->qp_record, request);
	}
	queue_set_tail(queue, tail);
}

/* These take the locks themselves, or need none. */

/* @depth is 0 if unknown. @cq is NULL for a queue with none, and *@cq once that is destroyed. */
void queue_init(struct queue *queue, uint32_t depth, struct ibv_cq *const *cq);
/* Drops every request, as a QP's reset does. */
void queue_clear(struct queue *queue);
/* Has @record take over the requests that are outstanding. No other thread may use the queue. */
void queue_set_record(struct queue *queue, struct qp_record *qp_record,
		      struct queue_record *record);
void queue_free(struct queue *queue);

#endif
