/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's GID table and its interface's MTU, from sysfs. */
#ifndef HWCNT_SOURCES_GIDS_H
#define HWCNT_SOURCES_GIDS_H

#include "scan.h"

/* Call this once the port's link and interfaces have been read. */
void gids_read(struct scan *scan, int port_fd, struct hwcnt_port *port);

#endif
