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

/* @found is what a lookup of @name gave. */
static bool can_stand_in(const void *found, const char *name)
{
	unsigned int copies;

	return found && found == loader_first_function(name, &copies);
}

/* No lookup without a version finds an optional stand-in by itself. */
static void *find_optional(void *handle, const char *name)
{
	void *stand_in = loader_own_optional(name);

	if (!stand_in || handle == RTLD_NEXT)
		return NULL;
	return can_stand_in(loader_next_dlsym()(handle, name), name) ? stand_in : NULL;
}

static void *find_optional_version(void *handle, const char *name, const char *version,
				   void *stand_in)
{
	bool is_relative = handle == RTLD_NEXT || handle == RTLD_DEFAULT;
	void *found = loader_next_dlvsym()(is_relative ? RTLD_DEFAULT : handle, name, version);

	/* The global scope has the stand-in even if the real library is not loaded. */
	if (found == stand_in)
		return find_optional(handle, name) ?: loader_next_dlsym()(handle, name);
	if (!is_relative && can_stand_in(found, name))
		return stand_in;
	return loader_next_dlvsym()(handle, name, version);
}

EXPORT void *dlsym(void *handle, const char *name)
{
	void *stand_in = find_stand_in(handle, name);
	void *optional = find_optional(handle, name);

	if (optional)
		return optional;
	if (!stand_in)
		return loader_next_dlsym()(handle, name);
	loader_note_handle(handle);
	/* This comes last, so that dlerror() tells of it. */
	return loader_next_dlsym()(handle, name) ? stand_in : NULL;
}

EXPORT void *dlvsym(void *handle, const char *name, const char *version)
{
	void *stand_in = find_stand_in(handle, name);
	void *optional = loader_own_optional(name);
	void *default_version, *found;

	if (optional)
		return find_optional_version(handle, name, version, optional);
	if (!stand_in)
		return loader_next_dlvsym()(handle, name, version);
	loader_note_handle(handle);
	default_version = loader_next_dlsym()(handle, name);
	found = loader_next_dlvsym()(handle, name, version);
	/* An older version takes other structures than the stand-in does. */
	return found && found == default_version ? stand_in : found;
}
