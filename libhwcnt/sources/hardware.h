/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads what sysfs says of a card and of its PCIe link. What it lacks stays unknown. */
#ifndef HWCNT_SOURCES_HARDWARE_H
#define HWCNT_SOURCES_HARDWARE_H

#include "scan.h"

/* Its name and its boot, whatever the origins. */
void hardware_read_host(struct scan *scan);
void hardware_read_device(struct scan *scan, int device_fd);
void hardware_read_port(struct scan *scan, int port_fd, struct hwcnt_port *port);

#endif
