/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verbs objects that every counting program needs. Failures leave their cause in errno. */
#ifndef VERBS_UTIL_H
#define VERBS_UTIL_H

#include <infiniband/verbs.h>

/* The indexes of traffic_counters_create(). */
enum {
	INDEX_PACKETS,
	INDEX_BYTES,
	TRAFFIC_INDEXES
};

/* Opens the device called @name, or with NULL the first hwcnt device. */
struct ibv_context *device_open(const char *name);

/* A RAW_PACKET QP in RESET, with a PD and a CQ of its own. */
struct ibv_qp *raw_qp_create(struct ibv_context *context);
int raw_qp_move(struct ibv_qp *qp, enum ibv_qp_state state);
int raw_qp_destroy(struct ibv_qp *qp);

int counters_attach(struct ibv_counters *counters, enum ibv_counter_description description,
		    uint32_t index, struct ibv_flow *flow);
/* A counter set with no points. */
struct ibv_counters *counters_create(struct ibv_context *context);
/* A counter set with a point for packets and one for bytes. */
struct ibv_counters *traffic_counters_create(struct ibv_context *context);

#endif
