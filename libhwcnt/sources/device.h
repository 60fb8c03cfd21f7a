/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads one device from all origins, and works out what its numbers mean. */
#ifndef HWCNT_SOURCES_DEVICE_H
#define HWCNT_SOURCES_DEVICE_H

#include "scan.h"

void scan_device(struct scan *scan, const struct listed_device *listed);
/* Gives a set of the device being read its common names. */
int scan_finish_set(const struct scan *scan, struct counter_set *set);

#endif
