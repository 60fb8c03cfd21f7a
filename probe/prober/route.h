/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the kernel's routes do with a port's packets for one peer. */
#ifndef HWCNT_PROBER_ROUTE_H
#define HWCNT_PROBER_ROUTE_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * The TTL that they start with. 0 if that is unknown, and if the route does not leave the host by
 * @ifindex. Addresses are GIDs.
 */
uint8_t route_ttl(const struct in6_addr *from, const struct in6_addr *to, uint32_t ifindex);

/*
 * Whether @ifindex is, or is a VLAN of, a bond that sends on several members. A card chooses the
 * member by the QP, and the kernel by a hash, so a trace may go to another leaf than its probe.
 */
bool route_is_balanced(uint32_t ifindex);

#endif
