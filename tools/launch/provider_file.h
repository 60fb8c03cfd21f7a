/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The files that the provider installs for the command, which works without them otherwise. */
#ifndef HWCNT_PROVIDER_FILE_H
#define HWCNT_PROVIDER_FILE_H

#include <limits.h>

/* Exits if @name is not there. */
void find_provider_file(const char *name, char found[PATH_MAX]);
/* The same for any file of that directory. @origin is what installs it. */
void find_private_file(const char *name, const char *origin, char found[PATH_MAX]);

#endif
