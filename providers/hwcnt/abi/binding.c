// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Binds to the private functions of each libibverbs in the process, by the layout that it has. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "private.h"

struct abi_library {
	const struct link_map *object;
	const struct abi_layout *layout; /* NULL if it is unknown */
	struct abi_library *next;

	/* Its private functions. A block is a context's whole allocation. */
	void (*register_driver)(const struct abi_driver *driver);
	void *(*alloc_context)(struct ibv_device *device, int cmd_fd, size_t size, void *offset,
			       uint32_t driver_id);
	void (*set_ops)(void *block, void *const *slots);
	void (*uninit_context)(void *block);
};

#define ABI_ALLOC_CONTEXT_SYMBOL "_verbs_init_and_alloc_context"
#define ABI_SET_OPS_SYMBOL "verbs_set_ops"
#define ABI_UNINIT_CONTEXT_SYMBOL "verbs_uninit_context"

#define SONAME "libibverbs.so.1"
/* The preload library of "hwcnt run" defines this. */
#define PRELOAD_SYMBOL "hwcnt_embedded_is_preloaded"

static const struct abi_driver *registered;
/* Only for adding to the list. No dlopen() may run under it, since a constructor takes it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct abi_library *_Atomic libraries;

static bool resolve(struct abi_library *library, void *handle, unsigned int number)
{
	char version[32], register_driver[40];

	snprintf(version, sizeof(version), "IBVERBS_PRIVATE_%u", number);
	snprintf(register_driver, sizeof(register_driver), "verbs_register_driver_%u", number);
	library->register_driver = dlvsym(handle, register_driver, version);
	library->alloc_context = dlvsym(handle, ABI_ALLOC_CONTEXT_SYMBOL, version);
	library->set_ops = dlvsym(handle, ABI_SET_OPS_SYMBOL, version);
	library->uninit_context = dlvsym(handle, ABI_UNINIT_CONTEXT_SYMBOL, version);
	return library->register_driver && library->alloc_context && library->set_ops &&
	       library->uninit_context;
}

static struct abi_library *find_library(const struct link_map *object)
{
	struct abi_library *library = libraries;

	while (library && library->object != object)
		library = library->next;
	return library;
}

static void introduce(const struct abi_library *library, struct hwcnt_verbs_release release)
{
	if (library->layout) {
		library->register_driver(registered);
		return;
	}
	/* This may run as the library loads, so no call is there to return an error. */
	fprintf(stderr,
		"hwcnt: no device, since libibverbs 1.%u with private interface %u is unknown (%s); use rdma-core " HWCNT_VERBS_RELEASES
		"\n",
		release.public_minor, release.private_number, library->object->l_name);
}

static struct abi_library *add_library(void *handle, const struct link_map *object)
{
	struct hwcnt_verbs_release release = hwcnt_verbs_read_release(handle);
	struct abi_library *library = calloc(1, sizeof(*library)), *known;

	if (!library)
		return NULL;
	library->object = object;
	if (resolve(library, handle, release.private_number))
		library->layout = abi_find_layout(release);

	pthread_mutex_lock(&lock);
	known = find_library(object);
	if (!known) {
		introduce(library, release);
		library->next = libraries;
		libraries = library;
	}
	pthread_mutex_unlock(&lock);
	if (!known)
		return library;
	free(library);
	return known;
}

const struct abi_library *abi_bind(void *handle)
{
	const struct abi_library *library;
	struct link_map *object;

	if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&object))
		return NULL;
	library = find_library(object) ?: add_library(handle, object);
	return library && library->layout ? library : NULL;
}

const struct abi_library *abi_bind_caller(const void *address)
{
	Dl_info caller;

	if (!dladdr(address, &caller))
		return NULL;
	return abi_bind(dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD));
}

void abi_register(const struct abi_driver *driver)
{
	/*
	 * Under "hwcnt run" this runs in every process, and the program has yet to choose a copy.
	 */
	bool is_preloaded = dlsym(RTLD_DEFAULT, PRELOAD_SYMBOL);

	registered = driver;
	abi_bind(dlopen(SONAME, is_preloaded ? RTLD_NOW | RTLD_NOLOAD : RTLD_NOW));
	/* The program must not take a failure here for its own. */
	dlerror();
}

bool abi_owns_device(const struct ibv_device *device)
{
	return registered && ((const struct abi_device *)device)->driver == registered;
}

struct ibv_context *abi_context_alloc(const struct abi_library *library, struct ibv_device *device,
				      int cmd_fd, size_t size, uint32_t driver_id,
				      const struct abi_ops *ops)
{
	void *slots[ABI_MAX_SLOTS] = {};
	struct ibv_context *context;
	char *block;

	block = library->alloc_context(device, cmd_fd, library->layout->context_offset + size, NULL,
				       driver_id);
	if (!block)
		return NULL;
	abi_arrange_ops(library->layout, ops, slots);
	library->set_ops(block, slots);
	context = (struct ibv_context *)(block + library->layout->context_offset);

	/* A vendor's build may have a layout of its own under versions that are known. */
	if (context->device == device && context->ops.req_notify_cq == ops->arm_cq)
		return context;
	library->uninit_context(block);
	free(block);
	errno = EPROTONOSUPPORT;
	return NULL;
}

void *abi_context_block(const struct abi_library *library, struct ibv_context *context)
{
	return (char *)context - library->layout->context_offset;
}

void abi_context_free(const struct abi_library *library, struct ibv_context *context)
{
	void *block = abi_context_block(library, context);

	library->uninit_context(block);
	free(block);
}
