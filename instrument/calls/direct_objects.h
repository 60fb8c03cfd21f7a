/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The vendors' headers are not installed everywhere, so the few facts that are needed stand here.
 */
#ifndef HWCNT_CALLS_DIRECT_OBJECTS_H
#define HWCNT_CALLS_DIRECT_OBJECTS_H

#include <infiniband/verbs.h>

/* How the argument of mlx5dv_init_obj() starts. Those of mlx4 and mana start alike. */
struct direct_objects {
	struct ibv_qp *qp;
	void *qp_layout;
	struct ibv_cq *cq;
	void *cq_layout;
	struct ibv_srq *srq; /* mana has a work queue here */
};

#define OBJECT_QP (1 << 0)
#define OBJECT_CQ (1 << 1)
#define OBJECT_SRQ (1 << 2)

#endif
