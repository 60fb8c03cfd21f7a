/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The Ethernet, IP and UDP headers of RoCEv2. */
#ifndef FW_ROUTE_H
#define FW_ROUTE_H

#include "hwcnt_headers.h"
#include "packet.h"

/* Of a decoded RoCEv2 packet. Returns false if it has other headers than a route holds. */
bool fw_route_of(const struct fw_packet *packet, struct hwcnt_route *route);

#endif
