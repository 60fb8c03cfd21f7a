// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verbs that serve every kind of QP. */
#include "rss.h"

#define SENDS (IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define WRITES (IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMICS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)

static u64 offered_send_ops(enum ibv_qp_type type)
{
	switch (type) {
	case IBV_QPT_RC:
		return SENDS | WRITES | IBV_QP_EX_WITH_RDMA_READ | ATOMICS;
	case IBV_QPT_UC:
		return SENDS | WRITES;
	case IBV_QPT_UD:
		return SENDS;
	default:
		return IBV_QP_EX_WITH_SEND;
	}
}

struct ibv_qp *hwcnt_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	u32 flags = attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS ? attr->create_flags : 0;
	bool has_builder = attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;

	/* A QP never hears its own multicast anyway. */
	if (attr->comp_mask & ~(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS |
				IBV_QP_INIT_ATTR_SEND_OPS_FLAGS | HWCNT_RSS_ATTRS) ||
	    flags & ~IBV_QP_CREATE_BLOCK_SELF_MCAST_LB ||
	    (has_builder && attr->send_ops_flags & ~offered_send_ops(attr->qp_type)))
		return fail_with(EOPNOTSUPP);
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || attr->pd->context != context)
		return fail_with(EINVAL);
	if (attr->comp_mask & HWCNT_RSS_ATTRS)
		return hwcnt_create_rss_qp(attr);
	return hwcnt_create_plain_qp(attr->pd, (struct ibv_qp_init_attr *)attr, has_builder);
}

int hwcnt_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	return to_qp(qp)->ops->modify(to_qp(qp), attr, mask);
}

int hwcnt_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		   struct ibv_qp_init_attr *init_attr)
{
	struct hwcnt_qp *whole = to_qp(qp);
	int error = whole->ops->query(whole, attr);

	if (error)
		return error;
	attr->cur_qp_state = attr->qp_state;
	attr->cap = whole->cap;
	*init_attr = (struct ibv_qp_init_attr){
		.qp_context = qp->qp_context,
		.send_cq = qp->send_cq,
		.recv_cq = qp->recv_cq,
		.srq = qp->srq,
		.cap = whole->cap,
		.qp_type = qp->qp_type,
		.sq_sig_all = whole->signal_all,
	};
	return 0;
}

int hwcnt_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	return to_qp(qp)->ops->post_send(to_qp(qp), wr, bad_wr);
}

int hwcnt_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	return to_qp(qp)->ops->post_recv(to_qp(qp), wr, bad_wr);
}

int hwcnt_destroy_any_qp(struct ibv_qp *qp)
{
	return to_qp(qp)->rss ? hwcnt_destroy_rss_qp(to_qp(qp)->rss) : hwcnt_destroy_qp(qp);
}
