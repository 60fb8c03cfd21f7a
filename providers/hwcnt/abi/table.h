/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads and replaces the verbs of an open context, of any provider. */
#ifndef HWCNT_ABI_TABLE_H
#define HWCNT_ABI_TABLE_H

#include "private.h"

struct abi_table {
	struct verbs_context *context;
	const struct abi_layout *layout;
	void **slots; /* the library's private copy */
	uint32_t driver_id; /* enum rdma_driver_id */
	void *library; /* for dlsym() */
	const void *library_base;
};

/* A dlopen() handle of the libibverbs that opened @context, or NULL if it is still being opened. */
void *abi_library_of(struct ibv_context *context);
/* Returns false if the layout is unknown, or is not what the library's versions say. */
bool abi_find_table(struct ibv_context *context, struct abi_table *table);
void abi_read_ops(const struct abi_table *table, struct abi_ops *ops);
/* Those of @ops that are not NULL. Other threads may be making calls. */
void abi_replace_ops(const struct abi_table *table, const struct abi_ops *ops);
/* Whether @op is a provider's, and not one of the library's that only fail. */
bool abi_is_implemented(const struct abi_table *table, const void *op);

#endif
