// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Binds to the running libibverbs' private functions, by the layout that it turns out to have. */
#include <dlfcn.h>
#include <stdlib.h>

#include "private_abi.h"

static const struct abi_layout *layout;
static struct abi_functions library;

static bool resolve(void *handle, const struct abi_layout *candidate)
{
	const char *version = candidate->version;

	library.register_driver = dlvsym(handle, candidate->register_driver, version);
	library.alloc_context = dlvsym(handle, ABI_ALLOC_CONTEXT_SYMBOL, version);
	library.set_ops = dlvsym(handle, ABI_SET_OPS_SYMBOL, version);
	library.uninit_context = dlvsym(handle, ABI_UNINIT_CONTEXT_SYMBOL, version);
	return library.register_driver && library.alloc_context && library.set_ops &&
	       library.uninit_context && dlsym(handle, candidate->marker);
}

bool abi_register(const struct abi_driver *driver)
{
	void *handle = dlopen("libibverbs.so.1", RTLD_NOW);

	for (size_t i = 0; handle && i < sizeof(abi_layouts) / sizeof(*abi_layouts); i++) {
		if (resolve(handle, &abi_layouts[i])) {
			layout = &abi_layouts[i];
			library.register_driver(driver);
			return true;
		}
	}
	return false;
}

struct ibv_context *abi_context_alloc(struct ibv_device *device, int cmd_fd, size_t size,
				      uint32_t driver_id, const abi_function ops[ABI_OPS])
{
	abi_function slots[ABI_MAX_SLOTS] = {};
	char *block;

	block = library.alloc_context(device, cmd_fd, layout->context_offset + size, NULL,
				      driver_id);
	if (!block)
		return NULL;
	for (size_t op = 0; op < ABI_OPS; op++)
		slots[layout->slots[op]] = ops[op];
	library.set_ops(block, slots);
	return (struct ibv_context *)(block + layout->context_offset);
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
