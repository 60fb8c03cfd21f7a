// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Event files. libibverbs reads the kernel's records from them, so a socket pair serves. */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <rdma/ib_user_verbs.h>

#include "embedded.h"

struct channel {
	struct ibv_comp_channel ibv;
	int writer;
};

int embedded_open_events(int *reader, int *writer)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return errno;
	*reader = ends[0];
	*writer = ends[1];
	return 0;
}

void embedded_post_async(struct hwcnt_session *session, enum ibv_event_type type, void *object)
{
	struct ib_uverbs_async_event_desc event = {
		.element = (uintptr_t)object,
		.event_type = type,
	};

	send(session->events, &event, sizeof(event), MSG_DONTWAIT | MSG_NOSIGNAL);
}

struct ibv_comp_channel *embedded_create_channel(struct ibv_context *context)
{
	struct channel *channel = calloc(1, sizeof(*channel));

	if (!channel)
		return NULL;
	channel->ibv.context = context;
	if (embedded_open_events(&channel->ibv.fd, &channel->writer)) {
		free(channel);
		return NULL;
	}
	return &channel->ibv;
}

int embedded_destroy_channel(struct ibv_comp_channel *channel)
{
	bool in_use;

	pthread_mutex_lock(&channel->context->mutex);
	in_use = channel->refcnt;
	pthread_mutex_unlock(&channel->context->mutex);
	if (in_use)
		return EBUSY;
	close(channel->fd);
	close(((struct channel *)channel)->writer);
	free(channel);
	return 0;
}
