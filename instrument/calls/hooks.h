/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the files of this part share. */
#ifndef HWCNT_CALLS_HOOKS_H
#define HWCNT_CALLS_HOOKS_H

#include "calls.h"

/* Odd, unlike the address of an object. */
static inline uint64_t key_of_number(const struct tracked_cq *cq, uint32_t qp_number)
{
	return cq->number << 33 | (uint64_t)qp_number << 1 | 1;
}

/* adoption.c. Under tracking_lock(). Does nothing to a CQ that is not inherited. */
void adopt_cq_locked(struct tracked_cq *cq);

static inline void suspect_device(const struct tracked_context *context)
{
	if (context->recorder->check_device)
		context->recorder->check_device(context);
}

/* post.c */
/* Under the lock for posting. A post to @queue has failed with @error. */
void note_refusal(const struct tracked_qp *qp, struct queue *queue, int error);
int hook_post_send(struct ibv_qp *ibv, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int hook_post_receive(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

/* Under the lock for posting. Returns NULL, and notes it, if the request cannot be kept. */
static inline struct request *stage_send(struct tracked_qp *qp, uint64_t wr_id, unsigned int flags,
					 enum operation operation)
{
	enum signalling signalling = atomic_load_explicit(&qp->signalling, memory_order_relaxed);
	bool is_signalled = flags & IBV_SEND_SIGNALED || signalling == SIGNALS_ALL;
	struct request *request = queue_stage(&qp->send, is_signalled);

	if (!request) {
		qp->has_lost_request = true;
		return NULL;
	}
	if (!qp->batch_time && (is_signalled || signalling == SIGNALS_UNKNOWN))
		qp->batch_time = read_ticks(qp->clock);
	qp->send.staged_sends += operation == OPERATION_SEND;
	*request = (struct request){ wr_id, qp->batch_time, 0, operation, is_signalled };
	return request;
}

static inline void begin_batch(struct tracked_qp *qp)
{
	lock_take(&qp->send.posting);
	qp->batch_time = 0;
	qp->has_lost_request = false;
}

/* A list that is too long is for the provider to refuse, and may not be readable. */
static inline uint32_t sum_lengths(struct tracked_qp *qp, const struct ibv_sge *list, size_t count)
{
	uint32_t length = 0;

	if (count > qp->max_sge || (count && !list)) {
		qp->has_lost_request = true;
		return 0;
	}
	for (size_t i = 0; i < count; i++)
		length += list[i].length;
	return length;
}

/* wr.c. Hooks the calls of an extended QP. */
void hook_wr_calls(struct tracked_qp *qp, const struct wr_calls *found);
/* Reads those calls. Returns false if @ibv is no extended QP. Not under tracking_lock(). */
bool read_wr_calls(const struct tracked_context *context, struct ibv_qp *ibv,
		   struct wr_calls *found);
/* The provider has replaced the QP's wr_complete. */
void rehook_wr_complete(struct tracked_qp *qp);

/* poll.c */
int hook_poll(struct ibv_cq *ibv, int entries, struct ibv_wc *wc);
void hook_extended_cq(struct tracked_cq *cq);

static inline uint64_t ticks_between(uint64_t start, uint64_t end)
{
	return end > start ? end - start : 0;
}

/* Keeps the longest. A wait has only the time that the program saw pass. */
static inline void note_wait(struct qp_record *record, const struct cq_record *cq,
			     const struct request *request, bool was_flushed)
{
	uint64_t event = RECORD_GET(cq->last_event);
	bool ended_in_event = event > cq->last_empty;
	uint64_t waited = ticks_between(request->posted, ended_in_event ? event : cq->last_empty);

	if (waited > record->longest_wait.ticks)
		record->longest_wait =
			(struct wait){ waited, *request, ended_in_event, was_flushed };
}

/* failure.c. Under the lock of @cq. */
void count_failure(struct tracked_qp *qp, const struct tracked_cq *cq, const struct ibv_wc *wc,
		   uint64_t now);
/* Tells by the CQ, the status and the wr_id. */
enum failed_queue choose_queue(struct tracked_qp *qp, const struct tracked_cq *cq,
			       const struct ibv_wc *wc);

/* shared_gaps.c. Both are under tracking_lock(). @gaps are a CQ's or an SRQ's. */
void take_over_gaps(struct tracked_qp *qp);
void add_gap(const struct tracked_context *context, uint32_t *gaps, enum qp_gap gap);

/* channel.c */
int hook_arm(struct ibv_cq *ibv, int solicited_only);
void hook_cq_event(struct ibv_cq *ibv);

/* cq.c. Those that change something are under tracking_lock(), and the others are not. */
bool is_extended_cq(const struct tracked_context *context, struct ibv_cq *ibv);
struct tracked_cq *track_cq(struct tracked_context *context, struct ibv_cq *ibv, bool is_extended);
int hook_destroy_cq(struct ibv_cq *ibv);
void forget_cq(struct tracked_cq *cq);

/* srq.c, likewise. */
struct tracked_srq *track_srq(struct tracked_context *context, struct ibv_srq *ibv);
int hook_post_srq(struct ibv_srq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
int hook_destroy_srq(struct ibv_srq *ibv);
void forget_srq(struct tracked_context *context, struct tracked_srq *srq);

/* qp.c. None is under tracking_lock(). */
int hook_modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask);
int hook_destroy_qp(struct ibv_qp *ibv);
void forget_qp(struct tracked_qp *qp);

/* tracking.c */
/* Whether @address lies in a loaded object. Not under tracking_lock(), since dladdr() locks. */
bool is_code(const void *address);
/* Zeroed, and aligned to a cache line. @size is a multiple of one. */
void *allocate_lines(size_t size);

#endif
