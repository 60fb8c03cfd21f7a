// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creates and destroys QPs. */
#include <stdlib.h>

#include "state.h"

static const struct hwcnt_qp_ops verbs_ops = {
	.post_send = roce_post_send,
	.post_whole = roce_post_whole,
	.post_recv = roce_post_recv,
	.modify = roce_modify_qp,
	.query = roce_query_qp,
};

static const struct service *find_service(enum ibv_qp_type type)
{
	if (type == IBV_QPT_RC)
		return &rc_service;
	return type == IBV_QPT_UC ? &uc_service : &ud_service;
}

static void fail_after_overrun(struct roce_timer *timer)
{
	fail_fatally(&CONTAINER_OF(timer, struct roce_qp, overrun)->endpoint);
}

static void free_qp(struct roce_qp *qp)
{
	free(qp->requester.slots);
	free(qp->responder.buffer);
	free(qp->responder.tables);
	free(qp);
}

/*
 * Inline bytes lie where the pieces would. Cards and Soft-RoCE grant that room unasked, and
 * programs such as rdma_xclient count on it. A builder has been made for what was asked.
 */
static void grant_inline_room(struct hwcnt_qp *verbs)
{
	u32 room = verbs->cap.max_send_sge * sizeof(struct ibv_sge);

	if (!verbs->builder)
		verbs->cap.max_inline_data = MAX(verbs->cap.max_inline_data, room);
}

static struct roce_qp *alloc_qp(struct hwcnt_qp *verbs)
{
	const struct ibv_qp_cap *cap = &verbs->cap;
	struct roce_qp *qp = calloc(1, sizeof(*qp));
	struct requester *requester;

	if (!qp)
		return NULL;
	requester = &qp->requester;
	requester->mask = power_of_two_from(cap->max_send_wr) - 1;
	requester->stride = sizeof(struct request) +
			    MAX(cap->max_send_sge * sizeof(struct ibv_sge),
				roundup(cap->max_inline_data, _Alignof(struct request)));
	requester->slots = calloc(requester->mask + 1, requester->stride);
	qp->responder.buffer = malloc(buffers_of(verbs)->stride);
	qp->responder.tables = malloc(sizeof(*qp->responder.tables));
	if (requester->slots && qp->responder.buffer && qp->responder.tables)
		return qp;
	free_qp(qp);
	return NULL;
}

int roce_qp_create(struct hwcnt_qp *verbs, const struct roce_qp_host *host)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct roce_port *port;
	struct roce_qp *qp;
	int error = roce_port_get(&port);

	if (error)
		return error;
	pthread_once(&once, find_opcodes);
	grant_inline_room(verbs);
	qp = alloc_qp(verbs);
	if (!qp)
		return ENOMEM;
	qp->verbs = verbs;
	qp->host = host;
	qp->service = find_service(verbs->ibv.qp_type);
	qp->endpoint.ops = &qp->service->ops;
	qp->attr.path_mtu = verbs->datagram_mtu;
	qp->requester.timer.fire = rc_time_out;
	qp->overrun.fire = fail_after_overrun;

	roce_port_lock(port);
	error = roce_endpoint_open(port, &qp->endpoint, 0);
	roce_port_unlock(port);
	if (error) {
		free_qp(qp);
		return error;
	}
	verbs->roce = qp;
	verbs->ops = &verbs_ops;
	verbs->ibv.qp_num = qp->endpoint.number;
	return 0;
}

void roce_qp_destroy(struct hwcnt_qp *verbs)
{
	struct roce_qp *qp = verbs->roce;
	struct roce_port *port = qp->endpoint.port;

	roce_port_lock(port);
	stop_timers(qp);
	roce_endpoint_close(&qp->endpoint);
	roce_port_unlock(port);
	free_qp(qp);
	verbs->roce = NULL;
}
