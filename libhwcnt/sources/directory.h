/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells whether a directory has changed, and lists it only then. */
#ifndef HWCNT_SOURCES_DIRECTORY_H
#define HWCNT_SOURCES_DIRECTORY_H

#include <argz.h>

#include "model/history.h"

/* Whether the directory is still at *@version, which is brought up to date. */
bool directory_is_unchanged(int fd, struct directory_version *version);
/*
 * Opens a directory and updates @listing, which starts as zeros. Returns the descriptor, or a
 * negative errno. sysfs does not change a directory's times when it adds a file, so keep a listing
 * only of a directory that the kernel fills once.
 */
int directory_open(int parent_fd, const char *path, struct listing *listing);

/* The first name if @name is NULL, and NULL after the last. Hidden files are left out. */
static inline const char *listing_next(const struct listing *listing, const char *name)
{
	return argz_next(listing->names, listing->size, name);
}

#endif
