// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>

#include <infiniband/hwcntdv.h>

#include "verbs_util.h"

#define QUEUE_DEPTH 16

static bool is_wanted(struct ibv_device *device, const char *name)
{
	return name ? !strcmp(ibv_get_device_name(device), name) : hwcntdv_is_supported(device);
}

struct ibv_context *device_open(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_device **device = list;
	struct ibv_context *context;
	int cause;

	if (!list)
		return NULL;
	while (*device && !is_wanted(*device, name))
		device++;
	context = *device ? ibv_open_device(*device) : NULL;
	cause = *device ? errno : ENODEV;
	ibv_free_device_list(list);
	errno = cause;
	return context;
}

struct ibv_qp *raw_qp_create(struct ibv_context *context)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RAW_PACKET,
		.cap = { .max_recv_wr = QUEUE_DEPTH, .max_recv_sge = 1 },
	};
	struct ibv_pd *pd = ibv_alloc_pd(context);
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	int cause;

	if (!pd)
		return NULL;
	cq = ibv_create_cq(context, QUEUE_DEPTH, NULL, NULL, 0);
	attr.send_cq = cq;
	attr.recv_cq = cq;
	qp = cq ? ibv_create_qp(pd, &attr) : NULL;
	if (qp)
		return qp;

	cause = errno;
	if (cq)
		ibv_destroy_cq(cq);
	ibv_dealloc_pd(pd);
	errno = cause;
	return NULL;
}

int raw_qp_move(struct ibv_qp *qp, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = { .qp_state = state, .port_num = 1 };

	errno = ibv_modify_qp(qp, &attr, IBV_QP_STATE | (state == IBV_QPS_INIT ? IBV_QP_PORT : 0));
	return errno;
}

int raw_qp_destroy(struct ibv_qp *qp)
{
	struct ibv_cq *cq = qp->recv_cq;
	struct ibv_pd *pd = qp->pd;

	errno = ibv_destroy_qp(qp);
	if (!errno)
		errno = ibv_destroy_cq(cq);
	if (!errno)
		errno = ibv_dealloc_pd(pd);
	return errno;
}

int counters_attach(struct ibv_counters *counters, enum ibv_counter_description description,
		    uint32_t index, struct ibv_flow *flow)
{
	struct ibv_counter_attach_attr attr = { .counter_desc = description, .index = index };

	errno = ibv_attach_counters_point_flow(counters, &attr, flow);
	return errno;
}

struct ibv_counters *counters_create(struct ibv_context *context)
{
	struct ibv_counters_init_attr attr = {};

	return ibv_create_counters(context, &attr);
}

struct ibv_counters *traffic_counters_create(struct ibv_context *context)
{
	struct ibv_counters *counters = counters_create(context);
	int cause;

	if (!counters)
		return NULL;
	if (!counters_attach(counters, IBV_COUNTER_PACKETS, INDEX_PACKETS, NULL) &&
	    !counters_attach(counters, IBV_COUNTER_BYTES, INDEX_BYTES, NULL))
		return counters;

	cause = errno;
	ibv_destroy_counters(counters);
	errno = cause;
	return NULL;
}
