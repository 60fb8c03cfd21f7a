// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tracks each QP from its creation. */
#include <errno.h>
#include <string.h>

#include "preload.h"

static struct ibv_qp *created(struct tracked_context *context, struct ibv_qp *ibv,
			      const struct ibv_qp_init_attr *attr)
{
	struct tracked_qp *qp;
	int error = errno;

	if (ibv)
		track_qp(context, ibv, attr, &qp);
	else if (error == EIO)
		check_device(context);
	errno = error;
	return ibv;
}

struct ibv_qp *watch_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct tracked_context *context = find_context(pd->context);

	return created(context, watched(context)->real.create_qp(pd, attr), attr);
}

struct ibv_qp *watch_create_qp_ex(struct ibv_context *ibv, struct ibv_qp_init_attr_ex *attr)
{
	struct tracked_context *context = find_context(ibv);
	struct ibv_qp *qp = watched(context)->real.create_qp_ex(ibv, attr);
	const struct ibv_qp_init_attr plain = { .cap = attr->cap, .sq_sig_all = attr->sq_sig_all };

	return created(context, qp, &plain);
}

/*
 * A completion tells its QP and its length only if the CQ was asked for them. The program's
 * structure may be shorter or longer than ours, by the release that it was built with.
 */
struct ibv_cq_ex *watch_create_cq_ex(struct ibv_context *ibv, struct ibv_cq_init_attr_ex *attr)
{
	const uint32_t known = IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD;
	const struct abi_ops *real = &watched(find_context(ibv))->real;
	struct ibv_cq_init_attr_ex more = {};
	struct ibv_cq_ex *cq = NULL;
	int error = errno;

	memcpy(&more, attr, offsetof(struct ibv_cq_init_attr_ex, flags));
	more.wc_flags |= IBV_WC_EX_WITH_QP_NUM | IBV_WC_EX_WITH_BYTE_LEN;
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS)
		more.flags = attr->flags;
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD)
		more.parent_domain = attr->parent_domain;
	if (more.wc_flags != attr->wc_flags && !(attr->comp_mask & ~known))
		cq = real->create_cq_ex(ibv, &more);
	errno = error;
	if (!cq)
		return real->create_cq_ex(ibv, attr);
	/* efa and hns round it up in the program's structure. */
	if (more.cqe != attr->cqe)
		attr->cqe = more.cqe;
	return cq;
}
