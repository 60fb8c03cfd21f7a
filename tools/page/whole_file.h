/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_WHOLE_FILE_H
#define HWCNT_WHOLE_FILE_H

#include <stddef.h>

/* Returns 0 or an errno. After a failure, a regular file is as it was, or still absent. */
int write_whole_file(const char *path, const char *bytes, size_t size);
/* The same, but it follows no link and writes to no device, whoever has put one at @path. */
int replace_whole_file(const char *path, const char *bytes, size_t size);

#endif
