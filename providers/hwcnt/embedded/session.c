// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The transport to the embedded device: a session for each context. */
#include <stdlib.h>
#include <unistd.h>

#include <utlist.h>

#include "embedded.h"
#include "roce_qp.h"

/* They only spread a card's interrupts, but a program may count on having one for each thread. */
#define COMPLETION_VECTORS 64

static int join_device(struct hwcnt_session *session)
{
	int error = embedded_own_device(&session->device);

	if (!error)
		error = -hwcnt_fw_open(session->device->fw, 0, false, &session->fw);
	if (error == EIO && session->device)
		embedded_tell_failure(session->device);
	if (error)
		return error;

	pthread_mutex_lock(&session->device->lock);
	DL_APPEND(session->device->sessions, session);
	pthread_mutex_unlock(&session->device->lock);
	return 0;
}

static int open_session(struct ibv_context *context, struct hwcnt_session **opened)
{
	struct hwcnt_session *session = calloc(1, sizeof(*session));
	int error;

	if (!session)
		return ENOMEM;
	session->context = context;
	error = embedded_open_events(&session->events);
	if (!error) {
		/* libibverbs closes this. */
		context->async_fd = session->events.reader.number;
		error = join_device(session);
		if (error)
			own_file_close(&session->events.writer);
	}
	if (error) {
		free(session);
		return error;
	}
	context->num_comp_vectors = COMPLETION_VECTORS;
	*opened = session;
	return 0;
}

static void close_session(struct hwcnt_session *session)
{
	struct embedded_device *device = session->device;

	/* First, so that a fork meanwhile does not find objects that the program has let go of. */
	pthread_mutex_lock(&device->lock);
	DL_DELETE(device->sessions, session);
	pthread_mutex_unlock(&device->lock);
	hwcnt_fw_close(session->fw);
	embedded_forget_rules(device);
	embedded_destroy_objects(session);
	own_file_close(&session->events.writer);
	free(session);
}

static int execute(struct hwcnt_session *session, struct hwcnt_desc *chain, size_t length,
		   size_t reply_length, struct hwcnt_qp *qp)
{
	struct embedded_device *device = session->device;
	const struct hwcnt_fw_caller caller = {
		.context = session->fw,
		.queue = qp ? embedded_qp_queue(qp) : NULL,
		.privileges = HWCNT_PRIV_RAW | HWCNT_PRIV_ADMIN,
	};
	int error;

	/* A read must see the frames before it, and a new rule must not. */
	if (device->ops->catch_up)
		device->ops->catch_up(device);
	if (device->ops->note_rule && chain->opcode == HWCNT_OP_CREATE_FIELD_RULE)
		device->ops->note_rule(device);
	error = embedded_execute(device, &caller, chain, length);
	if (error == EIO)
		embedded_tell_failure(device);
	return error;
}

static int query_gid_slots(struct hwcnt_session *session, int *slots)
{
	const struct run *run = run_get();

	*slots = run ? (int)run_count_gids(run) : 1;
	return 0;
}

static int map_arena(struct hwcnt_session *session, u32 number, void **arena)
{
	*arena = hwcnt_fw_arena(session->fw, number);
	return *arena ? 0 : EINVAL;
}

static int start_traffic(struct hwcnt_session *session)
{
	struct embedded_device *device = session->device;

	return device->ops->start ? device->ops->start(device) : 0;
}

static void want_frames(struct hwcnt_session *session, bool is_idle)
{
	struct embedded_device *device = session->device;

	if (device->sharing.is_unused_copy)
		embedded_note_queue_use(device);
	if (is_idle)
		embedded_catch_up_with_run(device);
	if (device->ops->want_frames)
		device->ops->want_frames(device, is_idle);
}

static int map_ring(struct hwcnt_session *session, struct hwcnt_qp *qp, struct hwcnt_ring **ring)
{
	size_t size;

	session->device->has_rings = true;
	/* A fork must not find the queue's own lock taken. */
	pthread_mutex_lock(&session->device->lock);
	*ring = hwcnt_fw_queue_ring(embedded_qp_queue(qp), &size);
	pthread_mutex_unlock(&session->device->lock);
	return 0;
}

const struct hwcnt_transport embedded_transport = {
	.open = open_session,
	.close = close_session,
	.execute = execute,
	.query_gid_slots = query_gid_slots,
	.map_arena = map_arena,
	.start_traffic = start_traffic,
	.want_frames = want_frames,
	.map_ring = map_ring,
	.send = embedded_send,
	.arm_cq = embedded_arm_cq,
	.alloc_pd = embedded_alloc_pd,
	.dealloc_pd = embedded_dealloc_pd,
	.create_cq = embedded_create_cq,
	.destroy_cq = embedded_destroy_cq,
	.create_qp = embedded_create_qp,
	.modify_qp = embedded_modify_qp,
	.query_qp = embedded_query_qp,
	.destroy_qp = embedded_destroy_qp,
	.check_address = roce_check_address,
	.make_progress = embedded_make_progress,
	.settle_srq = embedded_settle_srq,
};
