/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One page that needs no other file. */
#ifndef HWCNT_FABRIC_HTML_H
#define HWCNT_FABRIC_HTML_H

#include <hwcnt.h>

/*
 * @shown is a sweep, or a difference that ends at it. @earlier, which may be NULL, has the nodes
 * that have gone. Exits if @path cannot be written.
 */
void draw_fabric(const struct hwcnt_snapshot *shown, const struct hwcnt_snapshot *earlier,
		 const struct hwcnt_findings *findings, const char *path);

#endif
