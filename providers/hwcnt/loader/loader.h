/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the files of this part share. */
#ifndef HWCNT_LOADER_INTERNAL_H
#define HWCNT_LOADER_INTERNAL_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>

typedef void *dlsym_function(void *handle, const char *name);
typedef void *dlvsym_function(void *handle, const char *name, const char *version);

/* symbols.c. None of these calls a function that a sanitizer replaces. */

/* The loaded object that holds @address, or NULL. */
const struct link_map *loader_object_at(const void *address);
/* A function that this library exports, or NULL. */
void *loader_own_function(const char *name);
/* An optional stand-in of this library, or NULL. */
void *loader_own_optional(const char *name);
/*
 * The first function @name in the objects that were loaded after this one, and how many have one.
 */
void *loader_first_function(const char *name, unsigned int *count);
/* Those of the next preload library that has them, or else the C library's. */
dlsym_function *loader_next_dlsym(void);
dlvsym_function *loader_next_dlvsym(void);
bool loader_has_prefix(const char *text, const char *prefix);

/* copies.c. The program has taken a stand-in from @handle, in place of the real function. */
void loader_note_handle(void *handle);

#endif
