// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Hooks a context, and forgets its objects when it is closed. */
#include <errno.h>
#include <stdlib.h>

#include "hooks.h"

static void hook_free_context(struct ibv_context *ibv)
{
	struct tracked_context *context = find_context(ibv);

	while (context->qps)
		forget_qp(context->qps);
	tracking_lock();
	while (context->cqs)
		forget_cq(context->cqs);
	while (context->srqs)
		forget_srq(context, context->srqs);
	tracking_unlock();

	/* The provider may call verbs as it closes, and another thread may get the same address. */
	abi_replace_ops(&context->table, &context->real);
	map_remove(key_of(ibv));
	context->real.free_context(ibv);
	free(context->extension);
	free(context);
}

static void install_hooks(struct tracked_context *context)
{
	struct abi_ops hooks = {
		.destroy_cq = hook_destroy_cq,
		.destroy_qp = hook_destroy_qp,
		.free_context = hook_free_context,
		.modify_qp = hook_modify_qp,
		.poll_cq = hook_poll,
		.post_recv = hook_post_receive,
		.post_send = hook_post_send,
	};

	if (context->recorder->clock != RECORD_CLOCK_NONE) {
		hooks.arm_cq = hook_arm;
		hooks.cq_event = hook_cq_event;
		hooks.destroy_srq = hook_destroy_srq;
		hooks.post_srq_recv = hook_post_srq;
	}
	abi_replace_ops(&context->table, &hooks);
}

static int add_context(struct tracked_context *context)
{
	abi_read_ops(&context->table, &context->real);
	if (!map_add(key_of(context->ibv), context))
		return ENOMEM;
	context->extension = calloc(1, context->recorder->extension_size);
	if (!context->extension) {
		map_remove(key_of(context->ibv));
		return ENOMEM;
	}
	install_hooks(context);
	context->recorder->extend_context(context);
	return 0;
}

int track_context(struct ibv_context *ibv, const struct recorder *recorder,
		  struct tracked_context **context)
{
	struct tracked_context *added;
	struct abi_table table;
	struct abi_ops ops;
	int error = 0;

	prepare_tracking();
	tracking_lock();
	*context = find_context(ibv);
	tracking_unlock();
	if (*context)
		return 0;

	if (!abi_find_table(ibv, &table))
		return EPROTONOSUPPORT;
	added = calloc(1, sizeof(*added));
	if (!added)
		return ENOMEM;
	abi_read_ops(&table, &ops);
	added->ibv = ibv;
	added->recorder = recorder;
	added->table = table;
	added->has_extended_qps = abi_is_implemented(&table, ops.create_qp_ex);
	added->has_extended_cqs = abi_is_implemented(&table, ops.create_cq_ex);

	tracking_lock();
	if (!find_context(ibv))
		error = add_context(added);
	*context = find_context(ibv);
	tracking_unlock();
	if (*context != added)
		free(added);
	return error;
}
