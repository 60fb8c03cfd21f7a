// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* When a program arms a CQ, and when it reads the event from the completion channel. */
#include <errno.h>

#include "hooks.h"

/* A program may arm its CQ before it makes the QP, and then sleep until the first completion. */
static struct tracked_cq *track_armed(struct ibv_cq *ibv)
{
	struct tracked_context *context = find_context(ibv->context);
	int error = errno;
	bool is_extended = is_extended_cq(context, ibv);
	struct tracked_cq *cq;

	tracking_lock();
	cq = track_cq(context, ibv, is_extended);
	tracking_unlock();
	errno = error;
	return cq;
}

int hook_arm(struct ibv_cq *ibv, int solicited_only)
{
	struct tracked_cq *cq = find_cq(ibv) ?: track_armed(ibv);

	if (cq && !solicited_only)
		RECORD_SET(cq->record->last_armed, read_ticks(cq->clock));
	return find_context(ibv->context)->real.arm_cq(ibv, solicited_only);
}

void hook_cq_event(struct ibv_cq *ibv)
{
	struct tracked_cq *cq = find_cq(ibv);

	if (cq)
		RECORD_SET(cq->record->last_event, read_ticks(cq->clock));
	find_context(ibv->context)->real.cq_event(ibv);
}
