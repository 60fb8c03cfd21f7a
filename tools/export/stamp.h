/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells that a file was rewritten or replaced, also behind a link as Kubernetes does it. */
#ifndef HWCNT_STAMP_H
#define HWCNT_STAMP_H

#include <stdbool.h>
#include <sys/stat.h>

/* Returns whether @path differs from *@stamp, which it brings up to date. */
static inline bool stamp_renew(struct stat *stamp, const char *path)
{
	struct stat before = *stamp;

	if (stat(path, stamp))
		*stamp = (struct stat){};
	return stamp->st_dev != before.st_dev || stamp->st_ino != before.st_ino ||
	       stamp->st_size != before.st_size || stamp->st_ctim.tv_sec != before.st_ctim.tv_sec ||
	       stamp->st_ctim.tv_nsec != before.st_ctim.tv_nsec;
}

#endif
