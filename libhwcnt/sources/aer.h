/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel's counts of PCIe errors (Advanced Error Reporting). */
#ifndef HWCNT_SOURCES_AER_H
#define HWCNT_SOURCES_AER_H

#include "scan.h"

/* Of the device being read, whose directory is @function, and of each bridge above it. */
void aer_read(struct scan *scan, const char *function);

#endif
