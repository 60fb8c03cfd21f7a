// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues. cq_ex.c has the extended way to poll one. */
#include <stdlib.h>

#include <utlist.h>

#include "provider.h"

static void free_cq(struct hwcnt_cq *cq)
{
	if (cq->parent_domain)
		cq->parent_domain->users--;
	free(cq->sends);
	free(cq);
}

struct ibv_cq *hwcnt_create_cq(struct ibv_context *context, int cqe,
			       struct ibv_comp_channel *channel, int vector)
{
	struct hwcnt_context *owner = to_context(context);
	struct hwcnt_cq *cq;
	int error = ENOMEM;
	u32 slots;

	if (!hwcnt_cq_size_fits(cqe) || vector < 0 || vector >= context->num_comp_vectors ||
	    (channel && channel->context != context))
		return fail_with(EINVAL);
	cq = calloc(1, sizeof(*cq));
	if (!cq)
		return NULL;
	/* As mlx5 rounds it, since programs come to rely on the spare room. */
	slots = power_of_two_from(cqe + 1);
	cq->ibv.cqe = slots - 1 < HWCNT_MAX_CQE ? (int)slots - 1 : HWCNT_MAX_CQE;
	cq->ibv.channel = channel;
	cq->vector = vector;
	cq->mask = slots - 1;
	cq->sends = calloc(slots, sizeof(*cq->sends));
	if (cq->sends)
		error = owner->transport->create_cq(owner->session, cq);
	if (error) {
		free_cq(cq);
		return fail_with(error);
	}
	pthread_mutex_init(&cq->lock, NULL);
	return &cq->ibv;
}

int hwcnt_destroy_cq(struct ibv_cq *cq)
{
	struct hwcnt_context *owner = to_context(cq->context);
	int error;

	/* A transport whose device has gone no longer knows. */
	if (to_cq(cq)->users)
		return EBUSY;
	error = destroy_result(owner->transport->destroy_cq(owner->session, to_cq(cq)));
	if (!error)
		free_cq(to_cq(cq));
	return error;
}

/*
 * Mellanox's cards raise the event at once for a frame that came between a poll and the arming.
 * The standard does not promise it, but libvma sleeps without polling again.
 */
static void announce_missed_frames(struct hwcnt_cq *cq)
{
	struct hwcnt_qp *qp;

	pthread_mutex_lock(&cq->lock);
	CDL_FOREACH(cq->receivers, qp) {
		if (cq->is_polled && hwcnt_has_frames(qp)) {
			hwcnt_report(qp, 0, 0);
			break;
		}
	}
	cq->is_polled = false;
	pthread_mutex_unlock(&cq->lock);
}

int hwcnt_arm_cq(struct ibv_cq *cq, int solicited_only)
{
	struct hwcnt_context *owner = to_context(cq->context);
	int error = owner->transport->arm_cq(owner->session, to_cq(cq), solicited_only);

	if (error || solicited_only)
		return error;
	to_cq(cq)->may_be_armed = true;
	announce_missed_frames(to_cq(cq));
	return 0;
}

bool hwcnt_cq_add_send(struct hwcnt_cq *cq, const struct hwcnt_completion *completion)
{
	if (cq->head - cq->tail == (u32)cq->ibv.cqe)
		cq->overrun = true;
	if (!cq->overrun)
		cq->sends[cq->head++ & cq->mask] = *completion;
	return !cq->overrun;
}

void hwcnt_cq_forget_sends(struct hwcnt_cq *cq, const struct hwcnt_qp *qp)
{
	u32 kept;

	pthread_mutex_lock(&cq->lock);
	kept = cq->tail;
	for (u32 i = cq->tail; i != cq->head; i++)
		if (cq->sends[i & cq->mask].qp != qp)
			cq->sends[kept++ & cq->mask] = cq->sends[i & cq->mask];
	cq->head = kept;
	pthread_mutex_unlock(&cq->lock);
}

static int take_sends(struct hwcnt_cq *cq, struct hwcnt_completion *completions, int wanted)
{
	int count;

	for (count = 0; count < wanted && cq->tail != cq->head; count++) {
		completions[count] = cq->sends[cq->tail++ & cq->mask];
		completions[count].qp->sends.retired += completions[count].retires;
	}
	return count;
}

/* The QPs take turns to go first, so that a busy one starves no other. */
static int take_receives(struct hwcnt_cq *cq, struct hwcnt_completion *completions, int wanted,
			 bool *is_waiting)
{
	struct hwcnt_qp *qp = cq->receivers;
	int count = 0;

	while (qp && count < wanted) {
		count += qp->take_receives(qp, completions + count, wanted - count);
		*is_waiting |= hwcnt_awaits_frames(qp);
		qp = qp->next;
		if (qp == cq->receivers)
			break;
	}
	cq->receivers = qp;
	return count;
}

static int take(struct hwcnt_cq *cq, struct hwcnt_completion *completions, int wanted,
		bool *is_waiting)
{
	int count;

	pthread_mutex_lock(&cq->lock);
	cq->is_polled = true;
	count = take_sends(cq, completions, wanted);
	count += take_receives(cq, completions + count, wanted - count, is_waiting);
	if (!count && cq->overrun)
		count = -EOVERFLOW;
	pthread_mutex_unlock(&cq->lock);
	return count;
}

int hwcnt_cq_take(struct hwcnt_cq *cq, struct hwcnt_completion *completions, int wanted)
{
	struct hwcnt_context *owner = to_context(cq->ibv.context);
	bool is_waiting = false;
	int count = take(cq, completions, wanted, &is_waiting);

	if (count || !is_waiting || !owner->transport->want_frames)
		return count;
	owner->transport->want_frames(owner->session, true);
	return take(cq, completions, wanted, &is_waiting);
}

int hwcnt_poll_cq(struct ibv_cq *cq, int entries, struct ibv_wc *wc)
{
	struct hwcnt_completion batch[32];
	int total = 0, count, wanted;

	do {
		wanted = MIN(entries - total, (int)(sizeof(batch) / sizeof(*batch)));
		count = wanted > 0 ? hwcnt_cq_take(to_cq(cq), batch, wanted) : 0;
		if (count < 0)
			return total ? total : count;
		for (int i = 0; i < count; i++)
			wc[total++] = (struct ibv_wc){
				.wr_id = batch[i].wr_id,
				.status = batch[i].status,
				.opcode = batch[i].opcode,
				.byte_len = batch[i].length,
				.qp_num = batch[i].qp_number,
				.wc_flags = batch[i].flags,
			};
	} while (count && count == wanted);
	return total;
}
