/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The limits on locked memory of the processes that use a device. */
#ifndef HWCNT_SOURCES_MEMLOCK_H
#define HWCNT_SOURCES_MEMLOCK_H

#include "scan.h"

/* Of the device being read. A process that no limit binds is left out. */
void memlock_read(struct scan *scan);

#endif
