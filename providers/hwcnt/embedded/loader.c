// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A program that takes its functions from a dlopen() handle never meets a preloaded symbol. So it
 * gets this library's handle, which finds the stand-ins first, and then the real libraries.
 */
#include <string.h>

#include "embedded.h"

static bool is_library(const char *path, const char *name)
{
	return !strncmp(basename(path), name, strlen(name));
}

/* Not inlined, since dlopen() could make no tail call with this on its stack. */
__attribute__((noinline)) static const char *own_path(void)
{
	Dl_info own;

	return dladdr(own_path, &own) ? own.dli_fname : NULL;
}

/* The real one searches its caller's RUNPATH, so this must be a tail call. The build sees to that.
 */
EXPORT void *dlopen(const char *file, int mode)
{
	if (file && (is_library(file, "libibverbs.so") || is_library(file, "librdmacm.so")))
		file = own_path();
	return NEXT(dlopen)(file, mode);
}
