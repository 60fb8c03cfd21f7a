/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verbs other than posts in which a provider writes to a QP's queues, or frees them. */
#ifndef HWCNT_COUNTERS_QP_CHANGES_H
#define HWCNT_COUNTERS_QP_CHANGES_H

#include "calls/calls.h"

/* The extension of each context: the counting hooks, or else the provider's own. */
struct changing_calls {
	int (*modify_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask);
	int (*destroy_qp)(struct ibv_qp *qp);
	int (*bind_mw)(struct ibv_qp *qp, struct ibv_mw *mw, struct ibv_mw_bind *bind);
};

void hook_qp_changes(struct tracked_context *context);

#endif
