/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads what a port's network interfaces count. Over a bond, those are its members. */
#ifndef HWCNT_SOURCES_INTERFACES_H
#define HWCNT_SOURCES_INTERFACES_H

#include "scan.h"

/* @port must have a netdev. */
void interfaces_read(const struct scan_scope *scope, struct hwcnt_port *port);

#endif
