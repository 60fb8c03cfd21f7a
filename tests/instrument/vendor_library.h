/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Has functions of the vendors' libraries and of librdmacm, for any device. */
#ifndef VENDOR_LIBRARY_H
#define VENDOR_LIBRARY_H

#include <errno.h>

#include <infiniband/mlx5dv.h>
#include <rdma/rdma_cma.h>

/* Each function sets errno to this, and fails only if it gets nowhere to put its result. */
#ifndef VENDOR_ERRNO
#define VENDOR_ERRNO EDOM
#endif

int mlx4dv_init_obj(struct mlx5dv_obj *objects, uint64_t kinds);
int manadv_init_obj(struct mlx5dv_obj *objects, uint64_t kinds);
int efadv_query_qp_wqs(struct ibv_qp *qp, void *send, void *receive, uint32_t size);
int efadv_query_cq(struct ibv_cq *cq, void *layout, uint32_t size);
int ionic_dv_get_qp(void *layout, struct ibv_qp *qp);
int ionic_dv_get_cq(void *layout, struct ibv_cq *cq, uint8_t engine);
struct ibv_qp *bnxt_re_dv_create_qp(struct ibv_pd *pd, void *attr);

#endif
