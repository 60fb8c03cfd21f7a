/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads a device's QPs, their owners and their counter sets over netlink. */
#ifndef HWCNT_SOURCES_QPS_H
#define HWCNT_SOURCES_QPS_H

#include "scan.h"

void qps_read(const struct scan_scope *scope);

#endif
