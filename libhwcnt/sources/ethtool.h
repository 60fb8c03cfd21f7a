/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads the pauses and the physical errors among the statistics of an interface. */
#ifndef HWCNT_SOURCES_ETHTOOL_H
#define HWCNT_SOURCES_ETHTOOL_H

#include "scan.h"

/* Returns 0 or the errno. An interface that has no statistics is no failure. */
int ethtool_read(const struct scan_scope *scope, const char *netdev, bool with_physical);
/* The text of the attribute qos.pause, which is empty if the interface does not tell. */
const char *ethtool_read_pause(struct scan *scan, const char *netdev);

#endif
