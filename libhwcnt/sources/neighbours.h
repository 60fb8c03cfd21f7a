/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Soft-RoCE's packets pass through its interface, so a hwcnt device on that one sees them. */
#ifndef HWCNT_SOURCES_NEIGHBOURS_H
#define HWCNT_SOURCES_NEIGHBOURS_H

#include "scan.h"

struct neighbours {
	char watcher[64]; /* the hwcnt device that sees the traffic, or "" */
	uint32_t sender; /* the index of the device whose QPs make it, or NO_INDEX */
};

/* For the device being read. They need not be selected. */
void neighbours_find(struct scan *scan, struct neighbours *neighbours);

#endif
