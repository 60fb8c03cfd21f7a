/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the kernel's routes do with a port's packets for one peer. */
#ifndef HWCNT_PROBER_ROUTE_H
#define HWCNT_PROBER_ROUTE_H

#include <netinet/in.h>
#include <stdint.h>

/*
 * The TTL that they start with. 0 if that is unknown, and if the route does not leave the host by
 * @ifindex. Addresses are GIDs.
 */
uint8_t route_ttl(const struct in6_addr *from, const struct in6_addr *to, uint32_t ifindex);

#endif
