/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Puts the module of each link into a snapshot: as read now, or as an earlier one has it. */
#ifndef HWCNT_SOURCES_MODULES_H
#define HWCNT_SOURCES_MODULES_H

#include "scan.h"

/* After link_quality_read(). */
void modules_read(struct scan *scan);

#endif
