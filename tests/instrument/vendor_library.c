// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "vendor_library.h"

static int answer(const void *result)
{
	errno = VENDOR_ERRNO;
	return result ? 0 : EINVAL;
}

int mlx5dv_init_obj(struct mlx5dv_obj *obj, uint64_t obj_type)
{
	return answer(obj->qp.out);
}

int mlx4dv_init_obj(struct mlx5dv_obj *objects, uint64_t kinds)
{
	return answer(objects->qp.out);
}

int manadv_init_obj(struct mlx5dv_obj *objects, uint64_t kinds)
{
	return answer(objects->qp.out);
}

/* The QP is the qp_context, which the caller has made. */
struct ibv_qp *mlx5dv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *qp_attr,
				struct mlx5dv_qp_init_attr *mlx5_qp_attr)
{
	return answer(qp_attr->qp_context) ? NULL : qp_attr->qp_context;
}

struct mlx5dv_devx_obj *mlx5dv_devx_obj_create(struct ibv_context *context, const void *in,
					       size_t inlen, void *out, size_t outlen)
{
	return answer(out) ? NULL : out;
}

int efadv_query_qp_wqs(struct ibv_qp *qp, void *send, void *receive, uint32_t size)
{
	return answer(send);
}

int efadv_query_cq(struct ibv_cq *cq, void *layout, uint32_t size)
{
	return answer(layout);
}

int ionic_dv_get_qp(void *layout, struct ibv_qp *qp)
{
	return answer(layout);
}

int ionic_dv_get_cq(void *layout, struct ibv_cq *cq, uint8_t engine)
{
	return answer(layout);
}

struct ibv_qp *bnxt_re_dv_create_qp(struct ibv_pd *pd, void *attr)
{
	return answer(attr) ? NULL : attr;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	return answer(id);
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	return answer(id);
}
