// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A QP's attributes, and the changes of state that a program asks for. */
#include "state.h"
#include "states/transitions.h"

#define RETRY_BITS 7
#define TIMER_BITS 31

static bool is_allowed(const struct roce_qp *qp, enum ibv_qp_state to, int mask)
{
	struct transition_masks masks;

	return find_transition(qp->verbs->ibv.qp_type, qp->verbs->state, to, &masks) &&
	       (mask & masks.required) == masks.required && !(mask & ~masks.allowed);
}

static int check_values(const struct ibv_qp_attr *attr, int mask)
{
	/* The port has one path. */
	if (mask & IBV_QP_ALT_PATH)
		return EOPNOTSUPP;
	if ((mask & IBV_QP_PORT && attr->port_num != HWCNT_PORT) ||
	    (mask & IBV_QP_PKEY_INDEX && attr->pkey_index) ||
	    (mask & IBV_QP_PATH_MTU &&
	     (attr->path_mtu < IBV_MTU_256 || attr->path_mtu > IBV_MTU_4096)) ||
	    (mask & IBV_QP_MAX_QP_RD_ATOMIC && attr->max_rd_atomic > HWCNT_MAX_READS) ||
	    (mask & IBV_QP_MAX_DEST_RD_ATOMIC && attr->max_dest_rd_atomic > HWCNT_MAX_READS))
		return EINVAL;
	return 0;
}

/* As a card does, this keeps only as many bits of a value as its field has. */
static void copy_values(struct ibv_qp_attr *own, const struct ibv_qp_attr *attr, int mask)
{
	if (mask & IBV_QP_PORT)
		own->port_num = attr->port_num;
	if (mask & IBV_QP_ACCESS_FLAGS)
		own->qp_access_flags = attr->qp_access_flags;
	if (mask & IBV_QP_QKEY)
		own->qkey = attr->qkey;
	if (mask & IBV_QP_AV)
		own->ah_attr = attr->ah_attr;
	if (mask & IBV_QP_PATH_MTU)
		own->path_mtu = attr->path_mtu;
	if (mask & IBV_QP_DEST_QPN)
		own->dest_qp_num = attr->dest_qp_num & QP_NUMBER_BITS;
	if (mask & IBV_QP_TIMEOUT)
		own->timeout = attr->timeout & TIMER_BITS;
	if (mask & IBV_QP_RETRY_CNT)
		own->retry_cnt = attr->retry_cnt & RETRY_BITS;
	if (mask & IBV_QP_RNR_RETRY)
		own->rnr_retry = attr->rnr_retry & RETRY_BITS;
	if (mask & IBV_QP_MIN_RNR_TIMER)
		own->min_rnr_timer = attr->min_rnr_timer & TIMER_BITS;
	if (mask & IBV_QP_MAX_QP_RD_ATOMIC)
		own->max_rd_atomic = attr->max_rd_atomic;
	if (mask & IBV_QP_MAX_DEST_RD_ATOMIC)
		own->max_dest_rd_atomic = attr->max_dest_rd_atomic;
}

static void set_psns(struct roce_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	struct requester *requester = &qp->requester;

	if (mask & IBV_QP_RQ_PSN)
		qp->responder.expected_psn = attr->rq_psn & HWCNT_PSN_MASK;
	if (mask & IBV_QP_SQ_PSN)
		requester->unacknowledged_psn = requester->next_psn = requester->sent_psn =
			requester->posted_psn = attr->sq_psn & HWCNT_PSN_MASK;
}

/* Work requests vanish with no completion, and so do the completions that were not polled. */
static void reset(struct roce_qp *qp)
{
	struct hwcnt_qp *verbs = qp->verbs;
	struct requester *requester = &qp->requester;
	struct hwcnt_buffers *buffers = &verbs->receives.buffers;

	stop_timers(qp);
	hwcnt_cq_forget(to_cq(verbs->ibv.send_cq), verbs);
	hwcnt_cq_forget(to_cq(verbs->ibv.recv_cq), verbs);
	verbs->sends.posted = verbs->sends.unsignaled = 0;
	verbs->sends.retired = 0;
	*requester = (struct requester){ .slots = requester->slots,
					 .stride = requester->stride,
					 .mask = requester->mask,
					 .timer.fire = requester->timer.fire };
	qp->responder = (struct responder){ .buffer = qp->responder.buffer,
					    .tables = qp->responder.tables };
	qp->attr = (struct ibv_qp_attr){ .path_mtu = verbs->datagram_mtu };
	pthread_mutex_lock(&verbs->lock);
	verbs->state = IBV_QPS_RESET;
	hwcnt_store_release(&buffers->taken, buffers->posted);
	pthread_mutex_unlock(&verbs->lock);
}

static void enter_state(struct roce_qp *qp, enum ibv_qp_state state)
{
	if (state == IBV_QPS_RESET) {
		reset(qp);
		roce_endpoint_reset(&qp->endpoint);
		roce_endpoint_set_owing(&qp->endpoint, false);
	} else if (state == IBV_QPS_ERR) {
		enter_error_state(qp);
	} else {
		qp->verbs->state = state;
		qp->endpoint.ops->transmit(&qp->endpoint);
	}
}

static int modify(struct roce_qp *qp, const struct ibv_qp_attr *attr, int mask)
{
	enum ibv_qp_state state = mask & IBV_QP_STATE ? attr->qp_state : qp->verbs->state;
	u32 dest_qp = mask & IBV_QP_DEST_QPN ? attr->dest_qp_num : qp->attr.dest_qp_num;
	struct roce_path path = qp->path;
	int error;

	if (roce_port_is_inherited(qp->endpoint.port) ||
	    run_device_has_failed(roce_port_run(qp->endpoint.port)))
		return EIO;
	error = is_allowed(qp, state, mask) ? check_values(attr, mask) : EINVAL;
	if (!error && mask & IBV_QP_AV)
		error = resolve_address(&attr->ah_attr, qp->endpoint.number,
					dest_qp & QP_NUMBER_BITS, &path);
	if (error)
		return error;
	qp->path = path;
	qp->endpoint.peer_qp = dest_qp & QP_NUMBER_BITS;
	copy_values(&qp->attr, attr, mask);
	qp->mtu = 128 << qp->attr.path_mtu;
	set_psns(qp, attr, mask);
	if (mask & IBV_QP_RNR_RETRY)
		roce_endpoint_limit_rnr_retries(&qp->endpoint,
						qp->attr.rnr_retry != ENDLESS_RNR_RETRIES);
	if (state != qp->verbs->state)
		qp->requester.announces_drain =
			mask & IBV_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify;
	enter_state(qp, state);
	return 0;
}

int roce_modify_qp(struct hwcnt_qp *verbs, struct ibv_qp_attr *attr, int mask)
{
	struct roce_port *port = verbs->roce->endpoint.port;
	int error;

	roce_port_lock(port);
	error = modify(verbs->roce, attr, mask);
	roce_port_unlock(port);
	return error;
}

int roce_query_qp(struct hwcnt_qp *verbs, struct ibv_qp_attr *attr)
{
	const struct roce_qp *qp = verbs->roce;
	struct roce_port *port = qp->endpoint.port;

	if (roce_port_is_inherited(port) || run_device_has_failed(roce_port_run(port)))
		return EIO;
	roce_port_lock(port);
	*attr = qp->attr;
	attr->qp_state = verbs->state;
	attr->rq_psn = qp->responder.expected_psn;
	attr->sq_psn = qp->requester.sent_psn & HWCNT_PSN_MASK;
	attr->sq_draining =
		verbs->state == IBV_QPS_SQD && qp->requester.completed != qp->requester.started;
	roce_port_unlock(port);
	return 0;
}
