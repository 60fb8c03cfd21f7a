// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>

#include "hwcnt_loader.h"
#include "preload.h"

bool read_gid(const struct tracked_context *context, uint8_t port, int index, union ibv_gid *gid)
{
	void *library = context->table.library;
	__typeof__(&ibv_query_gid) query = LOADER_FUNCTION(library, ibv_query_gid);

	if (!query(context->ibv, port, index, gid))
		return true;
	/* Only dlsym() finds the embedded device's stand-in, if that was preloaded first. */
	query = (__typeof__(query))dlsym(library, "ibv_query_gid");
	return query && !query(context->ibv, port, index, gid);
}
