// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the uverbs core does for the driver: the limits, states and holds of PDs, CQs and QPs. */
#include <stdlib.h>

#include <utlist.h>

#include "embedded.h"
#include "roce_port.h"
#include "roce_qp.h"

enum {
	PARENT_PD,
	PARENT_SEND_CQ,
	PARENT_RECEIVE_CQ,
	QP_PARENTS,
};

struct hwcnt_object {
	u32 *count; /* the device's, of this kind of object */
	u32 users;
	struct hwcnt_object *prev, *next;

	struct cq_events events; /* of a CQ */

	/* Of a QP. */
	struct hwcnt_qp *qp;
	struct hwcnt_object *parents[QP_PARENTS];
	struct hwcnt_fw_queue *queue; /* of a raw packet QP, as is the state */
	enum ibv_qp_state state;
};

static int create(struct hwcnt_session *session, const struct hwcnt_object *model, u32 limit,
		  struct hwcnt_object **created)
{
	struct hwcnt_object *object = malloc(sizeof(*object));
	struct embedded_device *device = session->device;
	int error = 0;

	if (!object)
		return ENOMEM;
	*object = *model;

	pthread_mutex_lock(&device->lock);
	if (device->gone) {
		error = EIO;
	} else if (*object->count == limit) {
		error = ENOSPC;
	} else {
		++*object->count;
		for (size_t i = 0; i < QP_PARENTS && object->parents[i]; i++)
			object->parents[i]->users++;
		/* Newest first, so that a QP precedes what it holds. */
		DL_PREPEND(session->objects, object);
		*created = object;
	}
	pthread_mutex_unlock(&device->lock);
	if (error)
		free(object);
	return error;
}

static int destroy(struct hwcnt_session *session, struct hwcnt_object *object)
{
	struct embedded_device *device = session->device;
	int error;

	pthread_mutex_lock(&device->lock);
	error = object->users ? EBUSY : 0;
	if (!error && object->queue)
		error = -hwcnt_fw_queue_destroy(object->queue);
	if (!error) {
		--*object->count;
		for (size_t i = 0; i < QP_PARENTS && object->parents[i]; i++)
			object->parents[i]->users--;
		// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds the object
		DL_DELETE(session->objects, object);
		free(object);
	} else if (device->gone) {
		/* Rules can no longer be destroyed, so closing the context frees this. */
		if (object->queue)
			hwcnt_fw_queue_set_ready(object->queue, false);
		/* The provider takes EIO for success, and frees these now. */
		object->qp = NULL;
		object->events.cq = NULL;
		error = EIO;
	}
	pthread_mutex_unlock(&device->lock);
	return error;
}

void embedded_destroy_objects(struct hwcnt_session *session)
{
	struct hwcnt_object *object, *next;

	DL_FOREACH_SAFE(session->objects, object, next) {
		if (object->qp && object->qp->roce)
			roce_qp_destroy(object->qp);
		destroy(session, object);
	}
}

bool embedded_holds_frames(const struct hwcnt_session *session)
{
	const struct hwcnt_object *object;
	const struct hwcnt_ring *ring;
	size_t size;

	DL_FOREACH(session->objects, object) {
		ring = hwcnt_qp_state_receives(object->state) ?
			       hwcnt_fw_queue_ring(object->queue, &size) :
			       NULL;
		if (ring && hwcnt_load(&ring->consumed_bytes) != hwcnt_load(&ring->produced_bytes))
			return true;
	}
	return false;
}

bool embedded_inherit_objects(struct hwcnt_session *session)
{
	bool were_idle = hwcntdv_reclaim_locks(session->context, NULL, NULL);
	struct hwcnt_object *object;

	DL_FOREACH(session->objects, object) {
		were_idle &= hwcntdv_reclaim_locks(NULL, to_cq(object->events.cq), object->qp);
		if (object->events.cq)
			embedded_inherit_events(&object->events);
	}
	return were_idle;
}

int embedded_alloc_pd(struct hwcnt_session *session, struct hwcnt_pd *pd)
{
	const struct hwcnt_object model = { .count = &session->device->pds };

	return create(session, &model, HWCNT_MAX_PD, &pd->object);
}

int embedded_dealloc_pd(struct hwcnt_session *session, struct hwcnt_pd *pd)
{
	return destroy(session, pd->object);
}

int embedded_create_cq(struct hwcnt_session *session, struct hwcnt_cq *cq)
{
	const struct hwcnt_object model = {
		.count = &session->device->cqs,
		.events = { .session = session, .cq = &cq->ibv },
	};

	return create(session, &model, HWCNT_MAX_CQ, &cq->object);
}

int embedded_destroy_cq(struct hwcnt_session *session, struct hwcnt_cq *cq)
{
	embedded_settle(&cq->object->events);
	return destroy(session, cq->object);
}

int embedded_arm_cq(struct hwcnt_session *session, struct hwcnt_cq *cq, bool solicited_only)
{
	struct embedded_device *device = session->device;

	hwcnt_fw_cq_arm(&cq->object->events.fw, solicited_only);
	roce_note_sleeper();
	/* Other QPs are flushed, and their program must still hear of that, as on a card. */
	if (device->gone) {
		embedded_tell_failure(device);
		return cq->receivers ? EIO : 0;
	}
	return device->ops->note_sleeper ? device->ops->note_sleeper(device) : 0;
}

bool embedded_make_progress(struct hwcnt_cq *cq)
{
	return roce_poll(cq && hwcnt_load(&cq->object->events.fw.armed));
}

bool embedded_notify(void *owner, u32 notice)
{
	struct hwcnt_object *object = ((struct hwcnt_qp *)owner)->object;
	struct cq_events *events =
		&object->parents[notice & HWCNT_NOTICE_SEND ? PARENT_SEND_CQ : PARENT_RECEIVE_CQ]
			 ->events;

	return embedded_post_cq_event(events, hwcnt_fw_cq_event(&events->fw, notice));
}

static struct hwcnt_fw_cq *arming_of(struct hwcnt_cq *cq)
{
	return &cq->object->events.fw;
}

static void post_cq_event(struct hwcnt_cq *cq, enum hwcnt_cq_event event)
{
	embedded_post_cq_event(&cq->object->events, event);
}

static bool post_async_event(struct hwcnt_qp *qp, enum ibv_event_type type, void *object)
{
	return embedded_post_async(qp->object->parents[PARENT_SEND_CQ]->events.session, type,
				   object);
}

static int create_roce_qp(struct hwcnt_session *session, const struct hwcnt_object *model)
{
	static const struct roce_qp_host host = { arming_of, post_cq_event, post_async_event };
	struct hwcnt_qp *qp = model->qp;
	int error = roce_qp_create(qp, &host);

	if (error)
		return error;
	error = create(session, model, HWCNT_MAX_QP, &qp->object);
	if (error)
		roce_qp_destroy(qp);
	return error;
}

/*
 * Nothing is addressed to a raw packet QP, so a process that has lost its run can number its own.
 */
static u32 number_raw_qp(void)
{
	static atomic_uint numbered;
	struct run *run = run_get();

	return run ? run_next_qp_number(run) : RUN_FIRST_QP + numbered++ % (RUN_QP_NUMBERS / 2);
}

int embedded_create_qp(struct hwcnt_session *session, struct hwcnt_qp *qp)
{
	struct embedded_device *device = session->device;
	struct hwcnt_object model = {
		.count = &device->qps,
		.qp = qp,
		.parents = { to_pd(qp->ibv.pd)->object, to_cq(qp->ibv.send_cq)->object,
			     to_cq(qp->ibv.recv_cq)->object },
		.state = IBV_QPS_RESET,
	};
	int error;

	if (!is_raw_qp(qp))
		return create_roce_qp(session, &model);
	error = -hwcnt_fw_queue_create(device->fw, qp, &model.queue);
	if (error)
		return error;
	error = create(session, &model, HWCNT_MAX_QP, &qp->object);
	if (error) {
		hwcnt_fw_queue_destroy(model.queue);
		return error;
	}
	qp->ibv.qp_num = number_raw_qp();
	return 0;
}

/* The kernel's table of transitions, for a raw packet QP. */
static bool is_transition(enum ibv_qp_state from, enum ibv_qp_state to, bool names_port)
{
	if (from == IBV_QPS_RESET && to == IBV_QPS_INIT)
		return names_port;
	if (names_port)
		return false;

	switch (to) {
	case IBV_QPS_RESET:
		return true;
	case IBV_QPS_INIT:
	case IBV_QPS_RTR:
		return from == IBV_QPS_INIT;
	case IBV_QPS_RTS:
		return from == IBV_QPS_RTR || from == IBV_QPS_RTS || from == IBV_QPS_SQD;
	case IBV_QPS_SQD:
		return from == IBV_QPS_RTS || from == IBV_QPS_SQD;
	case IBV_QPS_ERR:
		return from != IBV_QPS_RESET;
	default:
		return false;
	}
}

int embedded_modify_qp(struct hwcnt_session *session, struct hwcnt_qp *qp, enum ibv_qp_state state,
		       int mask)
{
	struct embedded_device *device = session->device;
	struct hwcnt_object *object = qp->object;
	int error = 0;

	if (device->ops->catch_up)
		device->ops->catch_up(device);
	embedded_catch_up_with_run(device);

	pthread_mutex_lock(&device->lock);
	if (!(mask & IBV_QP_STATE))
		state = object->state;
	if (device->gone) {
		error = EIO;
	} else if (!is_transition(object->state, state, mask & IBV_QP_PORT)) {
		error = EINVAL;
	} else {
		object->state = state;
		hwcnt_fw_queue_set_ready(object->queue, hwcnt_qp_state_receives(state));
	}
	pthread_mutex_unlock(&device->lock);
	return error;
}

int embedded_query_qp(struct hwcnt_session *session, struct hwcnt_qp *qp, enum ibv_qp_state *state)
{
	struct embedded_device *device = session->device;
	int error;

	pthread_mutex_lock(&device->lock);
	*state = qp->object->state;
	error = device->gone ? EIO : 0;
	pthread_mutex_unlock(&device->lock);
	return error;
}

int embedded_destroy_qp(struct hwcnt_session *session, struct hwcnt_qp *qp)
{
	struct ibv_qp *ibv = &qp->ibv;
	u32 read;

	if (qp->roce)
		roce_qp_destroy(qp);
	read = embedded_withdraw_async(session, qp, qp->events);
	if (!session->is_inherited)
		await_acks(&ibv->mutex, &ibv->cond, &ibv->events_completed, read);
	return destroy(session, qp->object);
}

void embedded_settle_srq(struct hwcnt_session *session, struct hwcnt_srq *srq)
{
	struct ibv_srq *ibv = &srq->ibv;
	u32 read = embedded_withdraw_async(session, srq, srq->events);

	if (!session->is_inherited)
		await_acks(&ibv->mutex, &ibv->cond, &ibv->events_completed, read);
}

struct hwcnt_fw_queue *embedded_qp_queue(const struct hwcnt_qp *qp)
{
	return qp->object->queue;
}
