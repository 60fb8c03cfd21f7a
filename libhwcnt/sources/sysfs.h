/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads /sys/class/infiniband. No descriptor outlasts a snapshot, so devices may come and go. */
#ifndef HWCNT_SOURCES_SYSFS_H
#define HWCNT_SOURCES_SYSFS_H

#include "scan.h"

int sysfs_list_devices(struct scan *scan);
enum driver_id sysfs_identify(int device_fd);
void sysfs_list_ports(const struct scan_scope *scope, int device_fd, const char *device_name);
/* Returns false if there is no such directory. */
bool sysfs_read_counters(const struct scan_scope *scope, int parent_fd, const char *directory);
bool sysfs_read_pma(const struct scan_scope *scope, int port_fd);
void sysfs_read_link(const struct scan_scope *scope, int port_fd, struct hwcnt_port *port);

#endif
