/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Looks into the GID table among a port's attributes. */
#ifndef HWCNT_MODEL_GIDS_H
#define HWCNT_MODEL_GIDS_H

#include "snapshot.h"

/* A RoCE v2 GID that is not link-local. */
struct roce_gid {
	unsigned int index;
	const char *address;
	const char *family;
	const char *interface; /* or NULL */
};

enum address_rank {
	NO_ADDRESS, /* no RoCE v2 address, or an unknown one */
	ONLY_IPV6, /* and no IPv4 */
	HAS_IPV4,
};

/* Finds the first from *@row on, and moves *@row past it. Returns false if there is none. */
bool port_next_roce_gid(const struct hwcnt_port *port, unsigned int *row, struct roce_gid *gid);
bool port_has_gid_on(const struct hwcnt_port *port, const char *interface);
enum address_rank port_address_rank(const struct hwcnt_port *port);
/* Whether it is in 169.254/16, as an interface takes when DHCP does not answer. It may be NULL. */
bool is_fallback_address(const char *address);
bool port_has_fallback_address(const struct hwcnt_port *port);
/* Whether its main GID is on its own interface, and not on a VLAN or a macvlan. */
bool port_has_own_address(const struct hwcnt_port *port);
/* Whether RoCE has only the addresses of VLANs or macvlans, and their MTU is known. */
bool port_uses_upper(const struct hwcnt_port *port);
/* Of the interface that has its address. NULL if it is unknown. */
const struct attribute_value *port_roce_mtu(const struct hwcnt_port *port);
/* A port that is known to have no address was never set up. */
bool port_may_be_set_up(const struct hwcnt_port *port);

#endif
