/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the driver says of each physical link: why it is down, and how hard FEC works. */
#ifndef HWCNT_SOURCES_LINK_QUALITY_H
#define HWCNT_SOURCES_LINK_QUALITY_H

#include "scan.h"

/* After the devices have been read. */
void link_quality_read(struct scan *scan);

#endif
