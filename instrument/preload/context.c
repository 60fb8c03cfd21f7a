// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Hooks each context that the program opens. */
#include <errno.h>

#include "preload.h"

static void extend_context(struct tracked_context *context)
{
	struct abi_ops hooks = {
		.async_event = watch_async_event,
		.create_qp = watch_create_qp,
		.modify_qp = watch_modify_qp,
		.reg_dmabuf_mr = watch_reg_dmabuf_mr,
		.reg_mr = watch_reg_mr,
		.reg_mr_ex = watch_reg_mr_ex,
	};

	/* A later copy of the counting code tells by these whether the provider has them. */
	if (context->has_extended_qps)
		hooks.create_qp_ex = watch_create_qp_ex;
	if (context->has_extended_cqs)
		hooks.create_cq_ex = watch_create_cq_ex;
	abi_read_ops(&context->table, &watched(context)->real);
	abi_replace_ops(&context->table, &hooks);
}

static struct recorder recorder = {
	.check_device = check_device,
	.extend_context = extend_context,
	.extension_size = sizeof(struct watched_context),
};

static void identify_vendor(struct tracked_context *context)
{
	struct ibv_device_attr_ex attr = {};

	if (!context->real.query_device(context->ibv, NULL, &attr, sizeof(attr.orig_attr)))
		watched(context)->vendor_id = attr.orig_attr.vendor_id;
}

static struct tracked_context *start_watching(struct ibv_context *ibv, bool is_new)
{
	struct tracked_context *context = NULL;
	struct process_record *process;
	int error;

	prepare_tracking();
	if (!start_recorder(&recorder))
		return NULL;
	error = track_context(ibv, &recorder, &context);
	tracking_lock();
	process = get_process_record();
	/* A context that cannot be hooked comes here again with each of its PDs. */
	if (process && error && (is_new || !process->uncounted_contexts))
		process->uncounted_contexts++;
	tracking_unlock();
	if (error)
		return NULL;
	identify_vendor(context);
	return context;
}

static struct tracked_context *find_or_watch(struct ibv_context *ibv, bool is_new)
{
	int error = errno;
	struct tracked_context *context = find_context(ibv) ?: start_watching(ibv, is_new);

	errno = error;
	return context;
}

struct tracked_context *watch_context(struct ibv_context *ibv)
{
	return find_or_watch(ibv, false);
}

void watch_new_context(struct ibv_context *ibv)
{
	find_or_watch(ibv, true);
}
