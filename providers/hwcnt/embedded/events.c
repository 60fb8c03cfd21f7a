// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Event files. libibverbs reads the kernel's records from them, so a pipe serves. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <rdma/ib_user_verbs.h>
#include <utlist.h>

#include "embedded.h"

struct channel {
	struct ibv_comp_channel ibv;
	struct event_file file;
	struct channel *prev, *next;
};

/* The most that a process may have without privilege. */
#define LARGEST_PIPE (1 << 20)

/* Opened anew, the writer has flags that the program cannot change, and never meets SIGPIPE. */
int embedded_open_events(struct event_file *file)
{
	char path[OWN_DESCRIPTOR_SIZE];
	int ends[2], writer, error;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	snprintf(path, sizeof(path), OWN_DESCRIPTORS "%d", ends[1]);
	writer = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	error = errno;
	close(ends[1]);
	if (writer < 0) {
		close(ends[0]);
		return error;
	}
	*file = (struct event_file){ own_file_adopt(ends[0]), own_file_adopt(writer) };
	return 0;
}

static bool post(const struct event_file *file, const void *event, size_t size)
{
	int writer = own_fd(&file->writer);

	if (write(writer, event, size) > 0)
		return true;
	return errno == EAGAIN && fcntl(writer, F_SETPIPE_SZ, LARGEST_PIPE) > 0 &&
	       write(writer, event, size) > 0;
}

bool embedded_post_async(struct hwcnt_session *session, enum ibv_event_type type, void *object)
{
	struct ib_uverbs_async_event_desc event = {
		.element = (uintptr_t)object,
		.event_type = type,
	};

	return post(&session->events, &event, sizeof(event));
}

bool embedded_post_cq_event(struct cq_events *events, enum hwcnt_cq_event kind)
{
	struct ib_uverbs_comp_event_desc event = { .cq_handle = (uintptr_t)events->cq };
	struct channel *channel = (struct channel *)events->cq->channel;

	switch (kind) {
	case HWCNT_CQ_COMPLETION:
		if (!channel || !post(&channel->file, &event, sizeof(event)))
			return false;
		events->completions++;
		return true;
	case HWCNT_CQ_OVERRUN:
		/* If the file is full, the next notice tries again. */
		if (embedded_post_async(events->session, IBV_EVENT_CQ_ERR, events->cq))
			events->overruns++;
		else
			hwcnt_store(&events->fw.has_overrun, 0);
		return false;
	default:
		return false;
	}
}

/* Both kinds of record start with their object. Those of others go round to the back. */
static u32 withdraw(const struct event_file *file, const void *object, size_t size)
{
	int fd = own_fd(&file->writer), unread = 0;
	uint64_t element = (uintptr_t)object;
	char records[PIPE_BUF];
	u32 withdrawn = 0;
	ssize_t got;

	ioctl(fd, FIONREAD, &unread);
	while (unread > 0 && (got = read(fd, records, MIN((size_t)unread, sizeof(records)))) > 0) {
		size_t kept = 0;

		for (size_t at = 0; at + size <= (size_t)got; at += size) {
			if (!memcmp(records + at, &element, sizeof(element))) {
				withdrawn++;
				continue;
			}
			memmove(records + kept, records + at, size);
			kept += size;
		}
		if (kept)
			post(file, records, kept);
		unread -= (int)got;
	}
	return withdrawn;
}

u32 embedded_withdraw_async(struct hwcnt_session *session, const void *object, u32 raised)
{
	if (!raised)
		return 0;
	pthread_mutex_lock(&session->device->lock);
	raised -= withdraw(&session->events, object, sizeof(struct ib_uverbs_async_event_desc));
	pthread_mutex_unlock(&session->device->lock);
	return raised;
}

void embedded_settle(struct cq_events *events)
{
	struct channel *channel = (struct channel *)events->cq->channel;
	u32 completions = events->completions, overruns = events->overruns;
	struct ibv_cq *cq = events->cq;

	pthread_mutex_lock(&events->session->device->lock);
	if (completions)
		completions -=
			withdraw(&channel->file, cq, sizeof(struct ib_uverbs_comp_event_desc));
	pthread_mutex_unlock(&events->session->device->lock);
	overruns = embedded_withdraw_async(events->session, cq, overruns);
	if (events->session->is_inherited)
		return;
	await_acks(&cq->mutex, &cq->cond, &cq->comp_events_completed, completions);
	await_acks(&cq->mutex, &cq->cond, &cq->async_events_completed, overruns);
}

struct ibv_comp_channel *embedded_create_channel(struct hwcnt_session *session)
{
	struct channel *channel = calloc(1, sizeof(*channel));

	if (!channel)
		return NULL;
	channel->ibv.context = session->context;
	if (embedded_open_events(&channel->file)) {
		free(channel);
		return NULL;
	}
	channel->ibv.fd = channel->file.reader.number;
	pthread_mutex_lock(&session->device->lock);
	DL_APPEND(session->channels, channel);
	pthread_mutex_unlock(&session->device->lock);
	return &channel->ibv;
}

int embedded_destroy_channel(struct hwcnt_session *session, struct ibv_comp_channel *ibv)
{
	struct channel *channel = (struct channel *)ibv;
	bool in_use;

	pthread_mutex_lock(&ibv->context->mutex);
	in_use = ibv->refcnt;
	pthread_mutex_unlock(&ibv->context->mutex);
	if (in_use)
		return EBUSY;
	pthread_mutex_lock(&session->device->lock);
	// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds the channel
	DL_DELETE(session->channels, channel);
	pthread_mutex_unlock(&session->device->lock);
	own_file_close(&channel->file.reader);
	own_file_close(&channel->file.writer);
	free(channel);
	return 0;
}

/* The program knows the reader by its number. Even on failure, nothing more reaches the parent. */
static int renew(struct event_file *file)
{
	int reader = own_fd(&file->reader), error;
	struct event_file fresh = {};

	own_file_close(&file->writer);
	error = reader < 0 ? EBADF : embedded_open_events(&fresh);
	if (error) {
		own_file_close(&file->reader);
		return error;
	}
	fcntl(fresh.reader.number, F_SETFL, fcntl(reader, F_GETFL));
	file->reader = own_file_adopt(dup3(fresh.reader.number, reader, O_CLOEXEC));
	own_file_close(&fresh.reader);
	file->writer = fresh.writer;
	return 0;
}

int embedded_renew_events(struct hwcnt_session *session)
{
	int error = renew(&session->events);
	struct channel *channel;

	session->is_inherited = true;
	DL_FOREACH(session->channels, channel)
		error = renew(&channel->file) ?: error;
	return error;
}

/* An event that was not acknowledged may not have been read. One too many does no harm. */
void embedded_inherit_events(struct cq_events *events)
{
	struct ib_uverbs_comp_event_desc event = { .cq_handle = (uintptr_t)events->cq };
	struct channel *channel = (struct channel *)events->cq->channel;

	if (channel && events->completions != events->cq->comp_events_completed)
		post(&channel->file, &event, sizeof(event));
}
