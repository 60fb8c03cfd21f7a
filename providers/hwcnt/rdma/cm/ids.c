// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The life of ids, of their channels, and of the manager. */
#include <sys/param.h>

#include "state.h"

struct cm_id *id_create(struct cm *cm, u16 space, bool is_datagram)
{
	struct cm_id *id = calloc(1, sizeof(*id)), *holder;

	if (!id)
		return NULL;
	id->cm = cm;
	id->space = space;
	id->is_datagram = is_datagram;
	/* librdmacm has a table by handle, which ends at 65535. */
	for (u32 tries = 0; tries <= UINT16_MAX; tries++) {
		id->handle = (u16)++cm->last_handle;
		HASH_FIND(hh, cm->ids, &id->handle, sizeof(u32), holder);
		if (holder)
			continue;
		HASH_ADD(hh, cm->ids, handle, sizeof(u32), id);
		break;
	}
	if (id->hh.tbl)
		return id;
	free(id);
	return NULL;
}

void id_move(struct cm_id *id, struct cm_channel *channel)
{
	struct cm_channel *old = id->channel;
	struct cm_event *event, *next;

	if (old == channel)
		return;
	if (old) {
		DL_DELETE(old->ids, id);
		DL_FOREACH_SAFE(old->events, event, next) {
			if (event->id != id)
				continue;
			event_remove(old, event);
			event_append(channel, event);
		}
	}
	id->channel = channel;
	DL_APPEND(channel->ids, id);
}

static void release(struct cm_id *id)
{
	if (id->connection)
		send_farewell(id);
	port_release(id);
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the table holds it
	HASH_DELETE(hh, id->cm->ids, id);
	free(id);
}

void id_destroy(struct cm_id *id)
{
	struct cm_channel *channel = id->channel;
	struct cm_event *event, *next;

	if (channel) {
		DL_DELETE(channel->ids, id);
		DL_FOREACH_SAFE(channel->events, event, next) {
			if (event->id != id)
				continue;
			event_remove(channel, event);
			if (event->request)
				release(event->request);
			free(event);
		}
	}
	release(id);
}

int id_listen(struct cm_id *id, u32 backlog)
{
	const struct cm_address any = address_any(AF_INET);
	int error = id->state == ID_IDLE ? resolve_bind(id, &any) : 0;

	if (error)
		return error;
	if (id->state != ID_BOUND)
		return EINVAL;
	error = id->cm->host->prepare() ?: port_make_exclusive(id);
	if (error)
		return error;
	id->backlog = backlog ? MIN(backlog, MAX_BACKLOG) : MAX_BACKLOG;
	id->state = ID_LISTENING;
	return 0;
}

struct cm_channel *cm_open_channel(struct cm *cm, u64 name, void *owner)
{
	struct cm_channel *channel = calloc(1, sizeof(*channel));

	if (!channel)
		return NULL;
	channel->cm = cm;
	channel->name = name;
	channel->owner = owner;
	HASH_ADD(hh, cm->channels, name, sizeof(name), channel);
	if (channel->hh.tbl)
		return channel;
	free(channel);
	return NULL;
}

void cm_close_channel(struct cm_channel *channel)
{
	struct cm_id *id, *next;

	DL_FOREACH_SAFE(channel->ids, id, next)
		id_destroy(id);
	HASH_DELETE(hh, channel->cm->channels, channel);
	free(channel);
}

struct cm *cm_create(const struct cm_host *host, u64 seed)
{
	struct cm *cm = calloc(1, sizeof(*cm));

	if (!cm)
		return NULL;
	cm->host = host;
	cm->random = seed;
	/* The first byte marks it as locally administered. */
	cm->guid = 0x02ull << 56 | cm_random(cm) >> 8;
	cm->last_local_id = cm_random(cm);
	return cm;
}

void cm_remove_device(struct cm *cm)
{
	struct cm_id *id, *next;

	HASH_ITER(hh, cm->ids, id, next)
		if (id->has_device && id->channel)
			event_post(id, EVENT_DEVICE_REMOVAL, 0);
}

void cm_destroy(struct cm *cm)
{
	struct cm_connection *connection, *next_connection;
	struct cm_channel *channel, *next_channel;
	struct early_request *early, *next_early;

	HASH_ITER(hh, cm->channels, channel, next_channel)
		cm_close_channel(channel);
	HASH_ITER(hh, cm->connections, connection, next_connection)
		connection_free(connection);
	DL_FOREACH_SAFE(cm->early, early, next_early)
		free(early);
	free(cm);
}
