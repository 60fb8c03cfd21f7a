// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A lookup in a dlopen() handle never meets a preloaded symbol, so these give it the stand-in.
 *
 * The real functions take the scope of RTLD_NEXT and RTLD_DEFAULT from their return address. So all
 * other lookups must be passed on by a tail call, which the build sees to.
 */
#include <stddef.h>

#include "loader.h"

#define EXPORT __attribute__((visibility("default")))

static void *find_stand_in(void *handle, const char *name)
{
	if (handle == RTLD_NEXT || handle == RTLD_DEFAULT)
		return NULL;
	if (!loader_has_prefix(name, "ibv_") && !loader_has_prefix(name, "_ibv_"))
		return NULL;
	return loader_own_function(name);
}

EXPORT void *dlsym(void *handle, const char *name)
{
	void *stand_in = find_stand_in(handle, name);

	if (!stand_in)
		return loader_next_dlsym()(handle, name);
	loader_note_handle(handle);
	/* This comes last, so that dlerror() tells of it. */
	return loader_next_dlsym()(handle, name) ? stand_in : NULL;
}

EXPORT void *dlvsym(void *handle, const char *name, const char *version)
{
	void *stand_in = find_stand_in(handle, name);
	void *default_version, *found;

	if (!stand_in)
		return loader_next_dlvsym()(handle, name, version);
	loader_note_handle(handle);
	default_version = loader_next_dlsym()(handle, name);
	found = loader_next_dlvsym()(handle, name, version);
	/* An older version takes other structures than the stand-in does. */
	return found && found == default_version ? stand_in : found;
}
