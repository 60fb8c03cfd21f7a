/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A port's flow control, and the traffic classes that are set for it. */
#ifndef HWCNT_SOURCES_QOS_H
#define HWCNT_SOURCES_QOS_H

#include "scan.h"

/* Call this once the port's bond is known. */
void qos_read(struct scan *scan, struct hwcnt_port *port);

#endif
