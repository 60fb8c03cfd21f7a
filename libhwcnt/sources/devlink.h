/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The health reporters of devlink. */
#ifndef HWCNT_SOURCES_DEVLINK_H
#define HWCNT_SOURCES_DEVLINK_H

#include "scan.h"

/* Of all devices, once they have been read. */
void devlink_read_health(struct scan *scan);

#endif
