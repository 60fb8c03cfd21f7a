// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The asynchronous events that the program reads, which tell why a QP has stopped. */
#include <errno.h>
#include <stdio.h>

#include "preload.h"

/* Another thread may be destroying @qp, so only addresses are compared. */
static bool concerns(const struct ibv_async_event *event, const struct tracked_qp *qp)
{
	switch (event->event_type) {
	case IBV_EVENT_CQ_ERR:
		return (qp->send_cq && qp->send_cq->ibv == event->element.cq) ||
		       (qp->receive_cq && qp->receive_cq->ibv == event->element.cq);
	case IBV_EVENT_SRQ_ERR:
		return qp->srq && qp->srq->ibv == event->element.srq;
	default:
		return qp->ibv == event->element.qp;
	}
}

static void note_device_event(const struct tracked_context *context, struct event event)
{
	struct process_record *process = get_process_record();

	if (!process || process->first_device_event.type == IBV_EVENT_DEVICE_FATAL)
		return;
	/* A device that fails may take its port down first. */
	if (process->first_device_event.time && event.type != IBV_EVENT_DEVICE_FATAL)
		return;
	snprintf(process->event_device, sizeof(process->event_device), "%s",
		 context->ibv->device->name);
	process->first_device_event = event;
}

static void note_qp_event(const struct tracked_context *context,
			  const struct ibv_async_event *event, struct event noted)
{
	for (struct tracked_qp *qp = context->qps; qp; qp = qp->next)
		if (concerns(event, qp) && !is_inherited(&qp->generation) &&
		    !qp->record->first_event.time)
			qp->record->first_event = noted;
}

static void note_event(const struct tracked_context *context, const struct ibv_async_event *event)
{
	const struct event noted = { read_ticks(context->recorder->clock), event->event_type };

	switch (event->event_type) {
	case IBV_EVENT_DEVICE_FATAL:
		note_device_failure(context, DEVICE_SENT_EVENT);
		note_device_event(context, noted);
		break;
	case IBV_EVENT_PORT_ERR:
		note_device_event(context, noted);
		break;
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
	case IBV_EVENT_CQ_ERR:
	case IBV_EVENT_SRQ_ERR:
		note_qp_event(context, event, noted);
		break;
	default:
		break;
	}
}

void watch_async_event(struct ibv_context *ibv, struct ibv_async_event *event)
{
	const struct tracked_context *context = find_context(ibv);
	int error = errno;

	tracking_lock();
	note_event(context, event);
	tracking_unlock();
	errno = error;
	watched(context)->real.async_event(ibv, event);
}
