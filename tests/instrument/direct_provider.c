// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* With the stub provider, a library that gives out queues as the vendors' do, in their layouts. */
#include <errno.h>

#include <infiniband/mlx4dv.h>
#include <infiniband/mlx5dv.h>

#include "direct_provider.h"

int mlx5dv_init_obj(struct mlx5dv_obj *obj, uint64_t obj_type)
{
	struct queue_memory *memory = obj->qp.in->qp_context;
	struct mlx5dv_qp *qp = obj->qp.out;

	if (obj_type != MLX5DV_OBJ_QP || qp->comp_mask)
		return EINVAL;
	qp->dbrec = memory->doorbells;
	qp->sq.buf = memory->sends;
	qp->sq.wqe_cnt = 1;
	qp->rq.buf = memory->receives;
	qp->rq.wqe_cnt = 1;
	return 0;
}

int mlx4dv_init_obj(struct mlx4dv_obj *obj, uint64_t obj_type)
{
	struct queue_memory *memory = obj->qp.in->qp_context;
	struct mlx4dv_qp *qp = obj->qp.out;

	if (obj_type != MLX4DV_OBJ_QP || qp->comp_mask)
		return EINVAL;
	qp->rdb = &memory->doorbells[MLX5_RCV_DBR];
	qp->buf.buf = memory;
	qp->sq.offset = offsetof(struct queue_memory, sends);
	qp->sq.wqe_cnt = 1;
	qp->rq.offset = offsetof(struct queue_memory, receives);
	qp->rq.wqe_cnt = 1;
	return 0;
}

int efadv_query_cq(struct ibv_cq *cq, struct efa_cq_attr *attr, uint32_t size)
{
	struct queue_memory *memory = cq->cq_context;

	if (size < sizeof(*attr))
		return EINVAL;
	*attr = (struct efa_cq_attr){ .buffer = memory->completions,
				      .entry_size = sizeof(*memory->completions),
				      .num_entries = COMPLETIONS };
	return 0;
}
