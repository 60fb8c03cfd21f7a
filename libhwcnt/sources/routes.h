/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The route from the address of each GID, and who answers ARP for it. */
#ifndef HWCNT_SOURCES_ROUTES_H
#define HWCNT_SOURCES_ROUTES_H

#include "scan.h"

/* Call this once the GIDs of all devices have been read. */
void routes_read(struct scan *scan);

#endif
