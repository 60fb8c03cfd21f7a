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

/* Finds the first from *@row on, and moves *@row past it. Returns false if there is none. */
bool port_next_roce_gid(const struct hwcnt_port *port, unsigned int *row, struct roce_gid *gid);
bool port_has_gid_on(const struct hwcnt_port *port, const char *interface);
/* 0 for no RoCE v2 address or an unknown one, 1 for IPv6 alone, and 2 for IPv4. */
int port_address_rank(const struct hwcnt_port *port);
/* A port that is known to have no address was never set up. */
bool port_may_be_set_up(const struct hwcnt_port *port);

#endif
