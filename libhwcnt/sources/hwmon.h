/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A card's temperature sensors. */
#ifndef HWCNT_SOURCES_HWMON_H
#define HWCNT_SOURCES_HWMON_H

#include "scan.h"

/* Of the device being read, whose directory is @function. */
void hwmon_read(const struct scan_scope *scope, const char *function);

#endif
