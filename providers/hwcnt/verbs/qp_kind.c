// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verbs that serve both plain QPs and RSS QPs. */
#include "rss.h"

struct ibv_qp *hwcnt_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	u32 flags = attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS ? attr->create_flags : 0;
	bool has_builder = attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;

	/* A QP never hears its own multicast anyway. */
	if (attr->comp_mask & ~(IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_CREATE_FLAGS |
				IBV_QP_INIT_ATTR_SEND_OPS_FLAGS | HWCNT_RSS_ATTRS) ||
	    flags & ~IBV_QP_CREATE_BLOCK_SELF_MCAST_LB ||
	    (has_builder && attr->send_ops_flags & ~(u64)IBV_QP_EX_WITH_SEND))
		return fail_with(EOPNOTSUPP);
	if (!(attr->comp_mask & IBV_QP_INIT_ATTR_PD) || attr->pd->context != context)
		return fail_with(EINVAL);
	if (attr->comp_mask & HWCNT_RSS_ATTRS)
		return hwcnt_create_rss_qp(attr);
	return hwcnt_create_plain_qp(attr->pd, (struct ibv_qp_init_attr *)attr, has_builder);
}

int hwcnt_destroy_any_qp(struct ibv_qp *qp)
{
	return to_qp(qp)->rss ? hwcnt_destroy_rss_qp(to_qp(qp)->rss) : hwcnt_destroy_qp(qp);
}
