/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * All that the provider knows of libibverbs' private interface, for which distributions ship no
 * header. What differs between releases is data, in abi_layouts.c.
 */
#ifndef HWCNT_PRIVATE_ABI_H
#define HWCNT_PRIVATE_ABI_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include <infiniband/verbs.h>

/* The library reads past the public part of these objects, and must find zeros. */
#define ABI_CQ_SIZE 288
#define ABI_QP_SIZE 376
#define ABI_MR_SIZE 56

#define ABI_MATCH_DRIVER_ID 3

/* Which kernel devices a provider wants. A zeroed entry ends a table. */
struct abi_match {
	void *unused;
	uint64_t driver_id;
	uint16_t pci_ids[2];
	uint8_t kind;
};

struct abi_device;

struct abi_driver {
	const char *name;
	uint32_t oldest_kernel_abi;
	uint32_t newest_kernel_abi;
	const struct abi_match *matches;
	void *unused[2];
	/* Takes over @cmd_fd, and returns what abi_context_block() does. */
	void *(*open)(struct ibv_device *device, int cmd_fd, void *argument);
	void *unused_import;
	struct abi_device *(*alloc_device)(void *sysfs);
	void (*free_device)(struct abi_device *device);
};

struct abi_device {
	struct ibv_device ibv;
	const struct abi_driver *driver;
	atomic_int references;
	void *list_links[2];
	void *sysfs; /* without it, the library opens no file and passes a cmd_fd of -1 */
	uint64_t core_support;
};

_Static_assert(sizeof(struct abi_match) == 24, "libibverbs' match entry");
_Static_assert(sizeof(struct abi_driver) == 72, "libibverbs' device ops");
_Static_assert(sizeof(struct abi_device) == 712, "libibverbs' device");

/* The verbs that this provider implements. The library fails the others with EOPNOTSUPP. */
enum abi_op {
	ABI_ALLOC_PD,
	ABI_ARM_CQ,
	ABI_ATTACH_MCAST,
	ABI_ATTACH_POINT,
	ABI_CREATE_COUNTERS,
	ABI_CREATE_CQ,
	ABI_CREATE_CQ_EX,
	ABI_CREATE_FLOW,
	ABI_CREATE_QP,
	ABI_CREATE_QP_EX,
	ABI_DEALLOC_PD,
	ABI_DEREG_MR,
	ABI_DESTROY_COUNTERS,
	ABI_DESTROY_CQ,
	ABI_DESTROY_FLOW,
	ABI_DESTROY_QP,
	ABI_DETACH_MCAST,
	ABI_FREE_CONTEXT,
	ABI_MODIFY_QP,
	ABI_POLL_CQ,
	ABI_POST_RECV,
	ABI_POST_SEND,
	ABI_QUERY_CLOCK,
	ABI_QUERY_DEVICE,
	ABI_QUERY_PORT,
	ABI_QUERY_QP,
	ABI_READ_COUNTERS,
	ABI_REG_MR,
	ABI_OPS,
};

typedef void (*abi_function)(void);

/* No release has more slots in its table of verbs. */
#define ABI_MAX_SLOTS 128

#define ABI_RELEASES "44 to 65"

/* A layout can change while the private number stays, but a public version has come with each such.
 */
struct abi_versions {
	unsigned int private_number;
	unsigned int public_minor;
};

struct abi_layout {
	struct abi_versions versions;
	size_t context_offset; /* of the ibv_context, which ends the library's part of a context */
	unsigned int column; /* in the table of slots */
};

/* abi_layouts.c. @library is from dlopen(). */
struct abi_versions abi_read_versions(void *library);
/* NULL if it is unknown. */
const struct abi_layout *abi_find_layout(struct abi_versions versions);
unsigned int abi_slot(const struct abi_layout *layout, enum abi_op op);

/* The library's private functions. A block is a context's whole allocation. */
struct abi_functions {
	void (*register_driver)(const struct abi_driver *driver);
	void *(*alloc_context)(struct ibv_device *device, int cmd_fd, size_t size, void *offset,
			       uint32_t driver_id);
	void (*set_ops)(void *block, const abi_function *slots);
	void (*uninit_context)(void *block);
};

#define ABI_ALLOC_CONTEXT_SYMBOL "_verbs_init_and_alloc_context"
#define ABI_SET_OPS_SYMBOL "verbs_set_ops"
#define ABI_UNINIT_CONTEXT_SYMBOL "verbs_uninit_context"

/* Fails if the running library has none of the layouts. Nothing below may be called then. */
bool abi_register(const struct abi_driver *driver);

/* Returns @size zeroed bytes that start with the ibv_context. Closes @cmd_fd if it fails. */
struct ibv_context *abi_context_alloc(struct ibv_device *device, int cmd_fd, size_t size,
				      uint32_t driver_id, const abi_function ops[ABI_OPS]);
void *abi_context_block(struct ibv_context *context);
/* Closes the context's files too. */
void abi_context_free(struct ibv_context *context);

#endif
