// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Binds to the running libibverbs' private functions, by the layout that it turns out to have. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "private.h"

/* The library's private functions. A block is a context's whole allocation. */
struct abi_functions {
	void (*register_driver)(const struct abi_driver *driver);
	void *(*alloc_context)(struct ibv_device *device, int cmd_fd, size_t size, void *offset,
			       uint32_t driver_id);
	void (*set_ops)(void *block, void *const *slots);
	void (*uninit_context)(void *block);
};

#define ABI_ALLOC_CONTEXT_SYMBOL "_verbs_init_and_alloc_context"
#define ABI_SET_OPS_SYMBOL "verbs_set_ops"
#define ABI_UNINIT_CONTEXT_SYMBOL "verbs_uninit_context"

static const struct abi_layout *layout;
static const struct abi_driver *registered;
static struct abi_functions library;

static bool resolve(void *handle, unsigned int number)
{
	char version[32], register_driver[40];

	snprintf(version, sizeof(version), "IBVERBS_PRIVATE_%u", number);
	snprintf(register_driver, sizeof(register_driver), "verbs_register_driver_%u", number);
	library.register_driver = dlvsym(handle, register_driver, version);
	library.alloc_context = dlvsym(handle, ABI_ALLOC_CONTEXT_SYMBOL, version);
	library.set_ops = dlvsym(handle, ABI_SET_OPS_SYMBOL, version);
	library.uninit_context = dlvsym(handle, ABI_UNINIT_CONTEXT_SYMBOL, version);
	return library.register_driver && library.alloc_context && library.set_ops &&
	       library.uninit_context;
}

bool abi_register(const struct abi_driver *driver)
{
	void *handle = dlopen("libibverbs.so.1", RTLD_NOW);
	struct hwcnt_verbs_release release =
		handle ? hwcnt_verbs_read_release(handle) : (struct hwcnt_verbs_release){};

	layout = abi_find_layout(release);
	if (layout && resolve(handle, release.private_number)) {
		registered = driver;
		library.register_driver(driver);
		return true;
	}
	/* This runs as the library loads, so no call is there to return an error. */
	fprintf(stderr,
		"hwcnt: no device, since libibverbs 1.%u with private interface %u is unknown; use rdma-core " HWCNT_VERBS_RELEASES
		"\n",
		release.public_minor, release.private_number);
	return false;
}

bool abi_owns_device(const struct ibv_device *device)
{
	return registered && ((const struct abi_device *)device)->driver == registered;
}

struct ibv_context *abi_context_alloc(struct ibv_device *device, int cmd_fd, size_t size,
				      uint32_t driver_id, const struct abi_ops *ops)
{
	void *slots[ABI_MAX_SLOTS] = {};
	struct ibv_context *context;
	char *block;

	block = library.alloc_context(device, cmd_fd, layout->context_offset + size, NULL,
				      driver_id);
	if (!block)
		return NULL;
	abi_arrange_ops(layout, ops, slots);
	library.set_ops(block, slots);
	context = (struct ibv_context *)(block + layout->context_offset);

	/* A vendor's build may have a layout of its own under versions that are known. */
	if (context->device == device && context->ops.req_notify_cq == ops->arm_cq)
		return context;
	library.uninit_context(block);
	free(block);
	errno = EPROTONOSUPPORT;
	return NULL;
}

void *abi_context_block(struct ibv_context *context)
{
	return (char *)context - layout->context_offset;
}

void abi_context_free(struct ibv_context *context)
{
	void *block = abi_context_block(context);

	library.uninit_context(block);
	free(block);
}
