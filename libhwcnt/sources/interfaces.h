/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads what a port's network interfaces count. Over a bond, those are its members. */
#ifndef HWCNT_SOURCES_INTERFACES_H
#define HWCNT_SOURCES_INTERFACES_H

#include "scan.h"

/* @port must have a netdev. */
void interfaces_read(const struct scan_scope *scope, struct hwcnt_port *port);

/* These read any interface's directory in sysfs, and return false if that does not tell. */
bool interface_read_number(const struct scan *scan, const char *netdev, const char *file,
			   uint64_t *number);
bool interface_read_master(const struct scan *scan, const char *netdev, char master[IF_NAMESIZE]);
bool interface_has_device(const struct scan *scan, const char *netdev);
bool interface_hears_arp(const struct scan *scan, const char *netdev);

#endif
