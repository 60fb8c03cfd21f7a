/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Access Control Services, on the ports of the PCIe switches between a card and GPUs. */
#ifndef HWCNT_SOURCES_ACS_H
#define HWCNT_SOURCES_ACS_H

#include "scan.h"

/* Of the device being read, whose directory is @function. */
void acs_read(struct scan *scan, const char *function);

#endif
