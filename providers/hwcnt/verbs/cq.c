// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion queues. cq_ex.c has the extended way to poll one. */
#include <stdlib.h>

#include <utlist.h>

#include "provider.h"

static void free_cq(struct hwcnt_cq *cq)
{
	if (cq->parent_domain)
		cq->parent_domain->users--;
	free(cq->entries);
	free(cq);
}

/* As mlx5 rounds it, since programs come to rely on the spare room. */
static u32 count_slots(int cqe)
{
	return power_of_two_from(cqe + 1);
}

struct ibv_cq *hwcnt_create_cq(struct ibv_context *context, int cqe,
			       struct ibv_comp_channel *channel, int vector)
{
	struct hwcnt_context *owner = to_context(context);
	struct hwcnt_cq *cq;
	int error = ENOMEM;
	u32 slots;

	if (cqe < 1 || cqe > most_cqes(owner) || vector < 0 ||
	    vector >= context->num_comp_vectors || (channel && channel->context != context))
		return fail_with(EINVAL);
	cq = calloc(1, sizeof(*cq));
	if (!cq)
		return NULL;
	slots = count_slots(cqe);
	cq->ibv.cqe = MIN((int)slots - 1, most_cqes(owner));
	cq->ibv.channel = channel;
	cq->vector = vector;
	cq->mask = slots - 1;
	cq->entries = calloc(slots, sizeof(*cq->entries));
	if (cq->entries)
		error = owner->transport->create_cq(owner->session, cq);
	if (error) {
		free_cq(cq);
		return fail_with(error);
	}
	pthread_mutex_init(&cq->lock, NULL);
	return &cq->ibv;
}

int hwcnt_resize_cq(struct ibv_cq *ibv, int cqe)
{
	const struct hwcnt_context *owner = to_context(ibv->context);
	struct hwcnt_cq *cq = to_cq(ibv);
	struct hwcnt_completion *entries, *unused;
	int error = 0;
	u32 slots;

	if (cqe < 1 || cqe > most_cqes(owner))
		return EINVAL;
	slots = count_slots(cqe);
	unused = entries = calloc(slots, sizeof(*entries));
	if (!entries)
		return ENOMEM;
	pthread_mutex_lock(&cq->lock);
	/* The firmware was told the size when it made the ring of a raw packet QP. */
	if (cq->receivers)
		error = EOPNOTSUPP;
	else if (cq->head - cq->tail > (u32)cqe)
		error = EINVAL;
	if (!error) {
		for (u32 i = cq->tail; i != cq->head; i++)
			entries[i & (slots - 1)] = cq->entries[i & cq->mask];
		unused = cq->entries;
		cq->entries = entries;
		cq->mask = slots - 1;
		ibv->cqe = MIN((int)slots - 1, most_cqes(owner));
	}
	pthread_mutex_unlock(&cq->lock);
	free(unused);
	return error;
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
		/* Reading a completion counter may have moved the frame's completion here. */
		bool may_hold_one = qp->cntrs[ABI_CNTR_RECV] && cq->head != cq->tail;

		if (cq->is_polled && (may_hold_one || hwcnt_has_frames(qp))) {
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

static int take_entries(struct hwcnt_cq *cq, struct hwcnt_completion *completions, int wanted)
{
	int count;

	for (count = 0; count < wanted && cq->tail != cq->head; count++) {
		completions[count] = cq->entries[cq->tail++ & cq->mask];
		completions[count].qp->sends.retired += completions[count].retires;
	}
	/* So that a large CQ which is kept nearly empty touches little of its memory. */
	if (count && cq->tail == cq->head)
		cq->tail = cq->head = 0;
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
	count = take_entries(cq, completions, wanted);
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

	if (count || !owner->transport->make_progress)
		return count;
	if (is_waiting)
		owner->transport->want_frames(owner->session, true);
	if (!owner->transport->make_progress(cq) && !is_waiting)
		return 0;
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
				.imm_data = batch[i].immediate,
				.qp_num = batch[i].qp_number,
				.src_qp = batch[i].source_qp,
				.sl = batch[i].service_level,
				.wc_flags = batch[i].flags,
			};
	} while (count && count == wanted);
	return total;
}
