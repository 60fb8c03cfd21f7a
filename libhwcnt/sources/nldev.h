/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads devices, ports and their counters over netlink. */
#ifndef HWCNT_SOURCES_NLDEV_H
#define HWCNT_SOURCES_NLDEV_H

#include "scan.h"

struct nlattr;

void nldev_list_devices(struct scan *scan);
void nldev_read_link(struct scan *scan, struct hwcnt_port *port);
/* Returns 0, or the errno. */
int nldev_read_counters(const struct scan_scope *scope, const struct hwcnt_port *port);
void nldev_add_counters(const struct scan_scope *scope, const struct nlattr *nest);

#endif
