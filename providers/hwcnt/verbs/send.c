// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A raw packet QP's send queue. A list is sent before ibv_post_send() returns, so only completions
 * wait.
 */
#include <stdlib.h>
#include <string.h>

#include "provider.h"

#define KNOWN_FLAGS                                                                  \
	(IBV_SEND_FENCE | IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | IBV_SEND_INLINE | \
	 IBV_SEND_IP_CSUM)
#define COPIES_SIZE (128 << 10)

_Static_assert(COPIES_SIZE >= HWCNT_MAX_MESSAGE, "every frame fits");

/*
 * What became of a list: some were sent, the next may have failed, and any after that are flushed.
 */
struct outcome {
	u32 accepted;
	u32 sent;
	enum ibv_wc_status status; /* of the one after those that were sent */
};

/* What the send queue's pieces and copies hold for one call of the transport. */
struct batch {
	u32 frames;
	u32 pieces;
	u32 copied;
};

static bool is_signaled(const struct hwcnt_qp *qp, const struct ibv_send_wr *wr)
{
	return qp->signal_all || wr->send_flags & IBV_SEND_SIGNALED;
}

/* Counts the requests that the queue takes, and says why it takes no more. */
static int admit(const struct hwcnt_qp *qp, const struct ibv_send_wr *wr, u32 *accepted)
{
	u32 room = qp->cap.max_send_wr - (qp->sends.posted - qp->sends.retired);

	if (qp->state != IBV_QPS_RTS && qp->state != IBV_QPS_ERR)
		return EINVAL;
	for (; wr; wr = wr->next) {
		if (wr->opcode != IBV_WR_SEND || wr->send_flags & ~KNOWN_FLAGS || wr->num_sge < 0 ||
		    (u32)wr->num_sge > qp->cap.max_send_sge ||
		    (wr->send_flags & IBV_SEND_INLINE &&
		     total_length(wr) > qp->cap.max_inline_data))
			return EINVAL;
		if (*accepted == room)
			return ENOMEM;
		++*accepted;
	}
	return 0;
}

static int reserve(struct hwcnt_send_queue *queue, const struct ibv_send_wr *wr, u32 requests)
{
	struct hwcnt_send_piece *pieces;
	size_t count = 0;

	for (; requests--; wr = wr->next) {
		count += wr->num_sge;
		if (queue->copies || !(wr->send_flags & IBV_SEND_IP_CSUM))
			continue;
		queue->copies = malloc(COPIES_SIZE);
		if (!queue->copies)
			return ENOMEM;
	}
	if (count <= queue->room)
		return 0;
	pieces = reallocarray(queue->pieces, count, sizeof(*pieces));
	if (!pieces)
		return ENOMEM;
	queue->pieces = pieces;
	queue->room = count;
	return 0;
}

static enum ibv_wc_status describe(const struct hwcnt_qp *qp, const struct ibv_send_wr *wr,
				   struct hwcnt_send_piece *pieces)
{
	if (!wr->num_sge)
		return IBV_WC_LOC_LEN_ERR;
	for (int i = 0; i < wr->num_sge; i++) {
		const struct ibv_sge *sge = &wr->sg_list[i];

		pieces[i] =
			(struct hwcnt_send_piece){ .address = sge->addr, .length = sge->length };
		if (wr->send_flags & IBV_SEND_INLINE || !sge->length)
			continue;
		pieces[i].address = (uintptr_t)hwcnt_resolve(qp->ibv.pd, sge, 0);
		if (!pieces[i].address)
			return IBV_WC_LOC_PROT_ERR;
	}
	return total_length(wr) > HWCNT_MAX_MESSAGE ? IBV_WC_LOC_LEN_ERR : IBV_WC_SUCCESS;
}

/* The program's memory may be read-only, so the checksums go into a copy, of one piece. */
static void copy_with_checksums(struct hwcnt_send_piece *pieces, u32 count, u8 *copy)
{
	u32 length = 0;

	for (u32 i = 0; i < count; length += pieces[i++].length)
		if (pieces[i].length)
			memcpy(copy + length, (void *)(uintptr_t)pieces[i].address,
			       pieces[i].length);
	hwcnt_fill_checksums(copy, length);
	*pieces = (struct hwcnt_send_piece){ .address = (uintptr_t)copy, .length = length };
}

/* Returns false if @wr has failed, or has to wait for the next batch. */
static bool add_frame(struct hwcnt_qp *qp, const struct ibv_send_wr *wr, struct batch *batch,
		      enum ibv_wc_status *status)
{
	struct hwcnt_send_piece *pieces = qp->sends.pieces + batch->pieces;
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): admit() has counted the list
	u32 count = wr->num_sge;

	*status = describe(qp, wr, pieces);
	if (*status)
		return false;
	if (wr->send_flags & IBV_SEND_IP_CSUM) {
		if (batch->copied + total_length(wr) > COPIES_SIZE)
			return false;
		copy_with_checksums(pieces, count, qp->sends.copies + batch->copied);
		batch->copied += pieces->length;
		count = 1;
	}
	pieces[count - 1].flags = HWCNT_SEND_LAST | (is_signaled(qp, wr) ? HWCNT_SEND_SIGNALED : 0);
	batch->pieces += count;
	batch->frames++;
	return true;
}

/* Returns the error of the first frame that was not sent. */
static int transmit(struct hwcnt_qp *qp, u32 count, u32 *sent)
{
	struct hwcnt_context *context = to_context(qp->ibv.context);
	const struct hwcnt_send_piece *pieces = qp->sends.pieces;
	u64 deadline = 0;
	int error;

	do {
		struct hwcnt_send_reply reply = {};

		error = context->transport->send(context->session, qp, pieces, count, &reply);
		if (!error)
			error = (int)reply.error;
		/* Each signal starts the kernel's own second anew. */
		if (error == EINTR && (reply.frames || !deadline))
			deadline = clock_ns(CLOCK_MONOTONIC) + NS_PER_SECOND;
		else if (error == EINTR && clock_ns(CLOCK_MONOTONIC) > deadline)
			error = EAGAIN;
		for (*sent += reply.frames; error && reply.frames; pieces++, count--)
			reply.frames -= !!(pieces->flags & HWCNT_SEND_LAST);
	} while (error == EINTR);
	return error;
}

/* Sends from @next, which it moves on, until @end requests of the list have been sent. */
static int send_batches(struct hwcnt_qp *qp, const struct ibv_send_wr **next, u32 end,
			struct outcome *outcome)
{
	pthread_rwlock_t *regions = &to_context(qp->ibv.context)->regions.lock;
	int error = 0;

	while (!error && !outcome->status && outcome->sent < end) {
		struct batch batch = {};

		pthread_rwlock_rdlock(regions);
		while (outcome->sent + batch.frames < end &&
		       add_frame(qp, *next, &batch, &outcome->status))
			*next = (*next)->next;
		error = batch.frames ? transmit(qp, batch.pieces, &outcome->sent) : 0;
		pthread_rwlock_unlock(regions);
	}
	return error;
}

/* Returns an error for a request that is refused after all, and may be posted again. */
static int send_list(struct hwcnt_qp *qp, const struct ibv_send_wr *wr, struct outcome *outcome)
{
	int error = 0;

	while (!error && !outcome->status && outcome->sent < outcome->accepted) {
		u32 left = outcome->accepted - outcome->sent;

		if (qp->state == IBV_QPS_ERR)
			outcome->status = IBV_WC_WR_FLUSH_ERR;
		else
			error = send_batches(qp, &wr,
					     outcome->sent + hwcnt_pace(&qp->sends.pacer, wr, left),
					     outcome);
	}

	switch (error) {
	case 0:
		return 0;
	case EMSGSIZE:
		outcome->status = IBV_WC_LOC_LEN_ERR;
		return 0;
	case EFAULT:
		outcome->status = IBV_WC_LOC_PROT_ERR;
		return 0;
	case EINVAL: /* another thread has failed the QP */
		outcome->status = IBV_WC_WR_FLUSH_ERR;
		return 0;
	default:
		return error == EAGAIN || error == ENOBUFS ? ENOMEM : error;
	}
}

/* Returns the request after those that were accepted. */
static struct ibv_send_wr *complete(struct hwcnt_qp *qp, struct ibv_send_wr *wr,
				    const struct outcome *outcome)
{
	struct hwcnt_cq *cq = to_cq(qp->ibv.send_cq);
	struct hwcnt_comp_cntr *cntr = qp->cntrs[ABI_CNTR_SEND];
	struct hwcnt_send_queue *queue = &qp->sends;
	u32 failures = outcome->accepted - outcome->sent;
	struct hwcnt_completion completion = {
		.time_ns = cq->has_times ? clock_ns(CLOCK_REALTIME) : 0,
		.qp = qp,
		.qp_number = qp->ibv.qp_num,
		.opcode = IBV_WC_SEND,
	};
	bool has_completed = false, has_fitted = true;

	if (failures)
		hwcnt_fail_qp(qp);
	queue->posted += outcome->accepted;
	pthread_mutex_lock(&cq->lock);
	for (u32 i = 0; i < outcome->accepted; i++, wr = wr->next) {
		queue->unsignaled++;
		if (i >= outcome->sent)
			completion.status =
				i == outcome->sent ? outcome->status : IBV_WC_WR_FLUSH_ERR;
		if (cntr)
			hwcnt_count_completion(cntr, completion.status, total_length(wr));
		if (i < outcome->sent && !is_signaled(qp, wr))
			continue;
		completion.wr_id = wr->wr_id;
		completion.length = total_length(wr);
		completion.retires = queue->unsignaled;
		queue->unsignaled = 0;
		has_fitted = hwcnt_cq_add(cq, &completion);
		has_completed = true;
	}
	pthread_mutex_unlock(&cq->lock);

	if (!has_fitted)
		hwcnt_report(qp, failures, HWCNT_NOTICE_SEND | HWCNT_NOTICE_OVERRUN);
	else if (failures)
		hwcnt_report(qp, failures, HWCNT_NOTICE_SEND | HWCNT_NOTICE_FAILURE);
	else if (has_completed && cq->may_be_armed && atomic_exchange(&cq->may_be_armed, false))
		hwcnt_report(qp, 0, HWCNT_NOTICE_SEND);
	return wr;
}

int hwcnt_post_raw_send(struct hwcnt_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct outcome outcome = {};
	int refusal, error;

	pthread_mutex_lock(&qp->sends.lock);
	refusal = admit(qp, wr, &outcome.accepted);
	error = reserve(&qp->sends, wr, outcome.accepted);
	if (!error) {
		error = send_list(qp, wr, &outcome);
		if (error)
			outcome.accepted = outcome.sent;
		wr = complete(qp, wr, &outcome);
	}
	pthread_mutex_unlock(&qp->sends.lock);

	if (!error)
		error = refusal;
	if (error)
		*bad_wr = wr;
	return error;
}

int hwcnt_post_raw_whole(struct hwcnt_qp *qp, struct ibv_send_wr *wr)
{
	struct outcome outcome = {};
	int error;

	pthread_mutex_lock(&qp->sends.lock);
	error = admit(qp, wr, &outcome.accepted);
	if (!error)
		error = reserve(&qp->sends, wr, outcome.accepted);
	if (!error)
		error = send_list(qp, wr, &outcome);
	/* An error would have the program post again what has left, so the rest fails instead. */
	if (error && outcome.sent) {
		outcome.status = IBV_WC_GENERAL_ERR;
		error = 0;
	}
	if (!error)
		complete(qp, wr, &outcome);
	pthread_mutex_unlock(&qp->sends.lock);
	return error;
}
