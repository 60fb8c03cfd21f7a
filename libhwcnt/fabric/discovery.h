/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Walks the fabric by directed routes. */
#ifndef HWCNT_FABRIC_DISCOVERY_H
#define HWCNT_FABRIC_DISCOVERY_H

#include "mad/transport.h"
#include "model/snapshot.h"

/* Adds the nodes and their linked ports to @topology. @transport is open. */
int discover_fabric(struct transport *transport, struct hwcnt_snapshot *topology, char *cause);

#endif
