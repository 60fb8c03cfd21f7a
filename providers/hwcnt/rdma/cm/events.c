// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A channel's queue of events. */
#include "state.h"

void event_append(struct cm_channel *channel, struct cm_event *event)
{
	DL_APPEND(channel->events, event);
	if (channel->events == event)
		channel->cm->host->set_readable(channel->owner, true);
}

void event_remove(struct cm_channel *channel, struct cm_event *event)
{
	DL_DELETE(channel->events, event);
	if (!channel->events)
		channel->cm->host->set_readable(channel->owner, false);
}

/* As in Linux, a request that has not been accepted has no events. Accepting it then fails. */
struct cm_event *event_post(struct cm_id *id, enum event_type type, int status)
{
	struct cm_event *event = id && id->context ? calloc(1, sizeof(*event)) : NULL;

	if (!event)
		return NULL;
	event->id = id;
	event->response.uid = id->context;
	event->response.id = id->handle;
	event->response.event = type;
	event->response.status = status;
	event_append(id->channel, event);
	return event;
}
