// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells which copy of a library a call would have reached without the preload library. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "hwcnt_loader.h"
#include "loader.h"

/* Every release has this function, and nothing has a reason to stand in for it. */
#define MARKER "ibv_rate_to_mult"

/* The copy from which the program last took a stand-in with dlsym() or dlvsym(). */
static void *_Atomic last_asked;

static void *open_loaded(const char *path, int flags)
{
	return dlopen(path, RTLD_LAZY | RTLD_NOLOAD | flags);
}

static void *open_copy(const void *marker)
{
	const struct link_map *copy = marker ? loader_object_at(marker) : NULL;

	return copy ? open_loaded(copy->l_name, RTLD_NODELETE) : NULL;
}

/* The copy that a lookup in @scope finds. */
static void *find_in(void *scope)
{
	return open_copy(loader_next_dlsym()(scope, MARKER));
}

void loader_note_handle(void *handle)
{
	void *copy = find_in(handle);

	if (copy)
		last_asked = copy;
}

/* The function @name among the dependencies of the object that holds @caller. */
static void *find_linked(const void *caller, const char *name)
{
	const struct link_map *object = loader_object_at(caller);
	void *handle, *function;

	if (!object)
		return NULL;
	handle = open_loaded(*object->l_name ? object->l_name : NULL, 0);
	if (!handle)
		return NULL;
	function = loader_next_dlsym()(handle, name);
	dlclose(handle);
	return function;
}

/* Python's wheels rename their copy to libibverbs-HASH.so.1. */
static int match_name(struct dl_phdr_info *object, size_t size, void *path)
{
	if (!loader_has_prefix(basename(object->dlpi_name), "libibverbs"))
		return 0;
	snprintf(path, PATH_MAX, "%s", object->dlpi_name);
	return 1;
}

static void *find_any(void)
{
	char path[PATH_MAX] = "libibverbs.so.1";

	dl_iterate_phdr(match_name, path);
	return dlopen(path, RTLD_LAZY | RTLD_NODELETE);
}

static void *find_library(const void *caller)
{
	void *global = find_in(RTLD_DEFAULT);
	void *linked = open_copy(find_linked(caller, MARKER));

	/* The dynamic linker tries the global scope before a plug-in's own dependencies. */
	if (linked)
		return global ?: linked;
	/* The call came through a pointer, or by a tail call, which hides the true caller. */
	if (last_asked)
		return last_asked;
	return global ?: find_any();
}

void *loader_find_library(const void *caller)
{
	int error = errno;
	void *library = find_library(caller);

	/* The program must not take the lookups that failed here for its own. */
	dlerror();
	errno = error;
	return library;
}

void *loader_find_function(void *library, const char *name)
{
	return library ? loader_next_dlsym()(library, name) : NULL;
}

/* hooks.c gives out a stand-in only for the first copy, so a call through a pointer is for that. */
void *loader_find_optional(const void *caller, const char *name)
{
	unsigned int copies;
	void *function = loader_first_function(name, &copies);
	void *linked;
	int error;

	if (copies == 1)
		return function;
	error = errno;
	linked = find_linked(caller, name);
	if (linked)
		function = loader_next_dlsym()(RTLD_NEXT, name) ?: linked;
	dlerror();
	errno = error;
	return function;
}
