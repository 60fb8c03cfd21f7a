// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <string.h>

#include "table.h"

/* In the library's private part of a context. */
#define DRIVER_ID_OFFSET 16
#define SLOTS_OFFSET 24

#define OP(name) offsetof(struct abi_ops, name)
#define MEMBER(name) offsetof(struct verbs_context, name)

struct alias {
	size_t op;
	size_t member;
};

/* Inline code in verbs.h calls these through the context, and not through the private table. */
static const struct alias public_ops[] = {
	{ OP(arm_cq), MEMBER(context.ops.req_notify_cq) },
	{ OP(attach_point), MEMBER(attach_counters_point_flow) },
	{ OP(create_flow), MEMBER(ibv_create_flow) },
	{ OP(create_qp_ex), MEMBER(create_qp_ex) },
	{ OP(destroy_counters), MEMBER(destroy_counters) },
	{ OP(poll_cq), MEMBER(context.ops.poll_cq) },
	{ OP(post_recv), MEMBER(context.ops.post_recv) },
	{ OP(post_send), MEMBER(context.ops.post_send) },
	{ OP(post_srq_recv), MEMBER(context.ops.post_srq_recv) },
	{ OP(read_counters), MEMBER(read_counters) },
};

/* The library keeps an unused copy of these in the context. They lie all over the table. */
static const struct alias landmarks[] = {
	{ OP(alloc_pd), MEMBER(context.ops._compat_alloc_pd) },
	{ OP(create_cq), MEMBER(context.ops._compat_create_cq) },
	{ OP(create_srq), MEMBER(context.ops._compat_create_srq) },
	{ OP(destroy_ah), MEMBER(context.ops._compat_destroy_ah) },
	{ OP(detach_mcast), MEMBER(context.ops._compat_detach_mcast) },
	{ OP(modify_srq), MEMBER(context.ops._compat_modify_srq) },
	{ OP(query_qp), MEMBER(context.ops._compat_query_qp) },
	{ OP(resize_cq), MEMBER(context.ops._compat_resize_cq) },
};

static void **member_at(const struct abi_table *table, size_t offset)
{
	return (void **)((char *)table->context + offset);
}

static void **find_op(const struct abi_table *table, size_t op)
{
	for (size_t i = 0; i < sizeof(public_ops) / sizeof(*public_ops); i++)
		if (public_ops[i].op == op)
			return member_at(table, public_ops[i].member);
	return &table->slots[abi_slot_of(table->layout, op)];
}

/* The library puts a function of its own here, once the provider has opened the context. */
static bool find_library(struct ibv_context *context, Dl_info *library)
{
	const struct verbs_context *extended = verbs_get_ctx_op(context, query_port);

	return extended && dladdr(extended->query_port, library);
}

void *abi_library_of(struct ibv_context *context)
{
	Dl_info library;

	if (!find_library(context, &library))
		return NULL;
	return dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool abi_find_table(struct ibv_context *context, struct abi_table *table)
{
	Dl_info library;

	table->library = abi_library_of(context);
	if (!table->library || !find_library(context, &library))
		return false;
	table->library_base = library.dli_fbase;
	table->layout = abi_find_layout(hwcnt_verbs_read_release(table->library));
	if (!table->layout)
		return false;
	table->context = verbs_get_ctx(context);
	table->slots = (void **)((char *)table->context->priv + SLOTS_OFFSET);
	memcpy(&table->driver_id, (char *)table->context->priv + DRIVER_ID_OFFSET,
	       sizeof(table->driver_id));

	/* A vendor's build may have a layout of its own under versions that are known. */
	for (size_t i = 0; i < sizeof(landmarks) / sizeof(*landmarks); i++)
		if (*find_op(table, landmarks[i].op) != *member_at(table, landmarks[i].member))
			return false;
	return true;
}

void abi_read_ops(const struct abi_table *table, struct abi_ops *ops)
{
	memset(ops, 0, sizeof(*ops));
	for (size_t op = 0; op < sizeof(*ops); op += sizeof(void *))
		if (abi_slot_of(table->layout, op) != ABI_NO_SLOT)
			memcpy((char *)ops + op, find_op(table, op), sizeof(void *));
}

void abi_replace_ops(const struct abi_table *table, const struct abi_ops *ops)
{
	for (size_t op = 0; op < sizeof(*ops); op += sizeof(void *)) {
		void *function;

		memcpy(&function, (const char *)ops + op, sizeof(function));
		if (function && abi_slot_of(table->layout, op) != ABI_NO_SLOT)
			__atomic_store_n(find_op(table, op), function, __ATOMIC_RELEASE);
	}
}

bool abi_is_implemented(const struct abi_table *table, const void *op)
{
	Dl_info owner;

	return op && dladdr(op, &owner) && owner.dli_fbase != table->library_base;
}
