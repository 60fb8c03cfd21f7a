/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Has libibnetdisc walk the fabric. */
#ifndef HWCNT_FABRIC_DISCOVERY_H
#define HWCNT_FABRIC_DISCOVERY_H

#include "transport.h"

/* As discover() of struct transport_ops, once the transport's port has been chosen. */
int discover_fabric(struct transport *transport, struct hwcnt_snapshot *topology, char *cause);

#endif
