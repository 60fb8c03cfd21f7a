// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "qp_changes.h"
#include "bypass.h"
#include "qp_points.h"

static const struct changing_calls *real_calls(const struct ibv_qp *ibv)
{
	return find_context(ibv->context)->extension;
}

static int modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask)
{
	struct tracked_qp *qp = find_qp(ibv);
	int error;

	if (qp)
		bypass_pause(bypass_of(qp), qp);
	error = real_calls(ibv)->modify_qp(ibv, attr, mask);
	if (qp)
		bypass_resume(bypass_of(qp), qp);
	return error;
}

static int destroy_qp(struct ibv_qp *ibv)
{
	struct tracked_qp *qp = find_qp(ibv);
	int error;

	if (qp)
		bypass_pause(bypass_of(qp), qp);
	error = real_calls(ibv)->destroy_qp(ibv);
	if (qp && error)
		bypass_resume(bypass_of(qp), qp);
	return error;
}

static int bind_mw(struct ibv_qp *ibv, struct ibv_mw *mw, struct ibv_mw_bind *bind)
{
	struct tracked_qp *qp = find_qp(ibv);

	if (qp)
		bypass_of(qp)->has_bound_window = true;
	return real_calls(ibv)->bind_mw(ibv, mw, bind);
}

void hook_qp_changes(struct tracked_context *context)
{
	static const struct abi_ops hooks = { .destroy_qp = destroy_qp, .modify_qp = modify_qp };
	struct ibv_context_ops *public_ops = &context->ibv->ops;
	struct abi_ops ops;

	abi_read_ops(&context->table, &ops);
	*(struct changing_calls *)context->extension =
		(struct changing_calls){ ops.modify_qp, ops.destroy_qp, public_ops->bind_mw };
	abi_replace_ops(&context->table, &hooks);
	if (public_ops->bind_mw)
		__atomic_store_n(&public_ops->bind_mw, bind_mw, __ATOMIC_RELEASE);
}
