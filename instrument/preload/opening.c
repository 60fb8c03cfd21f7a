// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the functions of libibverbs by which a context first shows itself. */
#include <errno.h>

#include "hwcnt_loader.h"
#include "preload.h"

static struct ibv_context *opened(struct ibv_context *context)
{
	if (context)
		watch_new_context(context);
	return context;
}

EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	return opened(LOADER_REAL(ibv_open_device)(device));
}

EXPORT struct ibv_context *ibv_import_device(int cmd_fd)
{
	return opened(LOADER_REAL(ibv_import_device)(cmd_fd));
}

EXPORT int ibv_cmd_alloc_pd(struct ibv_context *context, void *pd, void *command,
			    size_t command_size, void *response, size_t response_size);

/*
 * Every provider of rdma-core calls this private function. So it finds the contexts that
 * mlx5dv_open_device() opens, and those of a plug-in that was loaded with RTLD_DEEPBIND.
 *
 * The last call must be a tail call, which leaves any further arguments of a later release intact.
 */
int ibv_cmd_alloc_pd(struct ibv_context *context, void *pd, void *command, size_t command_size,
		     void *response, size_t response_size)
{
	void *library = abi_library_of(context);

	/* irdma and mthca allocate a PD while they open the context. */
	if (!library)
		library = LOADER_CALLERS_LIBRARY();
	else
		watch_context(context);
	return LOADER_FUNCTION(library, ibv_cmd_alloc_pd)(context, pd, command, command_size,
							  response, response_size);
}
