// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "library.h"

#define SONAME "libhwcnt.so.1"
#define FLAGS (RTLD_NOW | RTLD_NODELETE)

/* libibverbs loads this library through a link in another directory. */
static void *open_beside_this_library(void)
{
	char own[PATH_MAX], path[PATH_MAX + sizeof(SONAME)];
	Dl_info self;

	if (!dladdr(open_beside_this_library, &self) || !realpath(self.dli_fname, own))
		return NULL;
	snprintf(path, sizeof(path), "%s/" SONAME, dirname(own));
	return dlopen(path, FLAGS);
}

static void *open_library(void)
{
	/* A second copy's calls of its own functions would reach the program's copy. */
	void *handle = dlopen(SONAME, FLAGS | RTLD_NOLOAD);

	if (!handle)
		handle = open_beside_this_library();
	if (!handle)
		handle = dlopen(SONAME, FLAGS);
	return handle;
}

static void *find_call(void *handle, const char *name, bool *has_all)
{
	void *call = dlsym(handle, name);

	if (!call)
		*has_all = false;
	return call;
}

bool load_libhwcnt(struct library *library)
{
	void *handle = open_library();
	bool has_all = handle;

	if (handle) {
#define FIND_CALL(name) library->name = find_call(handle, "hwcnt_" #name, &has_all);
		LIBRARY_CALLS(FIND_CALL)
	}
	/* The program must not take a failure here for its own. */
	dlerror();
	return has_all;
}
