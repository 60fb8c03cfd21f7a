// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Hands the frames in the RSS QPs' rings to their work queues.
 *
 * The firmware counts a frame as received before its hash is known, and cannot be told of a later
 * loss. So none is dropped here: it waits for its work queue, or else goes to another.
 */
#include <stdlib.h>
#include <string.h>

#include <utlist.h>

#include "rss.h"

/* The frames that a work queue holds beyond its depth. */
#define BACKLOG 1024

static u32 count_offers(const struct hwcnt_wq *wq)
{
	return wq->qp->state == IBV_QPS_RTR ? count_spare_buffers(wq) : 0;
}

static void offer(struct hwcnt_rss *rss)
{
	struct hwcnt_receive_queue *queue = &rss->qp->receives;
	struct hwcnt_ring *ring = queue->ring;
	u32 available = 0;

	for (u32 i = 0; i < rss->table->nmembers; i++)
		available += count_offers(rss->table->members[i]);
	if (available > ring->posted - queue->completed)
		hwcnt_store_release(&ring->posted, queue->completed + available);
}

void hwcnt_offer_wq_buffers(struct hwcnt_context *context)
{
	for (struct hwcnt_rss *rss = context->rss_qps; rss; rss = rss->next)
		offer(rss);
}

/* NULL only if no work queue has a buffer to spare, so that the wait holds up none. */
static struct hwcnt_wq *choose(const struct hwcnt_table *table, u32 hash)
{
	struct hwcnt_wq *wq = table->entries[hash & (table->size - 1)];

	if (wq->qp->state != IBV_QPS_ERR && wq->nframes < wq->qp->cap.max_recv_wr + BACKLOG)
		return wq;
	for (u32 i = 0; i < table->nmembers; i++) {
		wq = table->members[(hash + i) % table->nmembers];
		if (count_offers(wq))
			return wq;
	}
	return NULL;
}

static bool hand_over_next(struct hwcnt_rss *rss)
{
	struct hwcnt_completion completion = {};
	struct hwcnt_held_frame *held;
	struct hwcnt_wq *wq;
	const u8 *frame;

	if (hwcnt_take_record(&rss->qp->receives, &completion, &frame))
		return false;
	wq = choose(rss->table, hwcnt_hash_frame(&rss->hash, frame, completion.length));
	held = wq ? malloc(sizeof(*held) + completion.length) : NULL;
	if (!held)
		return false;
	held->completion = completion;
	memcpy(held->bytes, frame, completion.length);
	DL_APPEND(wq->frames, held);
	wq->nframes++;
	return true;
}

static bool holds_frames(const struct hwcnt_table *table)
{
	for (u32 i = 0; i < table->nmembers; i++)
		if (table->members[i]->nframes)
			return true;
	return false;
}

/*
 * The last record is given back only once the work queues are empty, since an empty ring tells the
 * embedded device that the program has seen all of a capture.
 */
static bool spread(struct hwcnt_rss *rss)
{
	struct hwcnt_receive_queue *queue = &rss->qp->receives;
	struct hwcnt_ring *ring = queue->ring;
	u32 produced = hwcnt_load_acquire(&ring->produced_bytes);
	u32 before = queue->completed, consumed_bytes = ring->consumed_bytes;

	while (queue->position != produced) {
		u32 start = queue->position;

		if (!hand_over_next(rss)) {
			queue->position = start;
			break;
		}
		consumed_bytes = start;
		queue->completed++;
	}
	if (consumed_bytes != queue->position && !holds_frames(rss->table))
		consumed_bytes = queue->position;
	hwcnt_store_release(&ring->consumed_bytes, consumed_bytes);
	hwcnt_store_release(&ring->consumed, queue->completed);
	return queue->completed != before;
}

void hwcnt_spread_frames(struct hwcnt_context *context)
{
	bool has_moved = false;

	for (struct hwcnt_rss *rss = context->rss_qps; rss; rss = rss->next)
		has_moved |= spread(rss);
	/* A frame that has to wait has used up an offer, but no buffer. */
	if (has_moved)
		hwcnt_offer_wq_buffers(context);
}
