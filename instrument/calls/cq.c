// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The making and the ending of tracked CQs. */
#include <stdlib.h>
#include <utlist.h>

#include "hooks.h"

/* Only a provider that has extended CQs gives each CQ the room of one. */
bool is_extended_cq(const struct tracked_context *context, struct ibv_cq *ibv)
{
	const struct ibv_cq_ex *cq = (struct ibv_cq_ex *)ibv;

	return ibv && context->has_extended_cqs && cq->next_poll && cq->end_poll &&
	       is_code(cq->start_poll);
}

struct tracked_cq *track_cq(struct tracked_context *context, struct ibv_cq *ibv, bool is_extended)
{
	static uint64_t tracked;
	struct tracked_cq *cq = map_find(key_of(ibv));

	if (cq) {
		adopt_cq_locked(cq);
		return cq;
	}
	cq = allocate_lines(sizeof(*cq));
	if (!cq)
		return NULL;
	cq->generation = tracking_generation;
	cq->clock = context->recorder->clock;
	cq->poll = context->real.poll_cq;
	cq->number = ++tracked;
	cq->ibv = ibv;
	cq->context = context;
	cq->record = &cq->private_record;
	if (cq->clock != RECORD_CLOCK_NONE)
		cq->record = context->recorder->open_cq(cq) ?: &cq->private_record;
	DL_APPEND(context->cqs, cq);
	if (!map_add(key_of(ibv), cq)) {
		forget_cq(cq);
		return NULL;
	}
	if (is_extended)
		hook_extended_cq(cq);
	return cq;
}

static void release_cq(struct tracked_cq *cq)
{
	if (cq->record != &cq->private_record && !is_inherited(&cq->generation))
		cq->context->recorder->close_cq(cq);
	DL_DELETE(cq->context->cqs, cq);
	free(cq);
}

void forget_cq(struct tracked_cq *cq)
{
	if (cq->ibv)
		map_remove(key_of(cq->ibv));
	release_cq(cq);
}

static bool has_qps(const struct tracked_cq *cq)
{
	bool has_any;

	tracking_lock();
	has_any = cq->qps;
	tracking_unlock();
	return has_any;
}

int hook_destroy_cq(struct ibv_cq *ibv)
{
	struct tracked_context *context = find_context(ibv->context);
	struct tracked_cq *cq = map_find(key_of(ibv));
	int error;

	/* With QPs this fails, while other threads go on polling, unless the device is gone. */
	if (!cq || has_qps(cq)) {
		error = context->real.destroy_cq(ibv);
		if (cq && !error) {
			map_remove(key_of(ibv));
			cq->ibv = NULL;
		}
		return error;
	}

	/* Once the provider has freed it, another thread may get a CQ at this address. */
	map_remove(key_of(ibv));
	error = context->real.destroy_cq(ibv);
	if (error) {
		map_add(key_of(ibv), cq);
		return error;
	}
	tracking_lock();
	release_cq(cq);
	tracking_unlock();
	return 0;
}
