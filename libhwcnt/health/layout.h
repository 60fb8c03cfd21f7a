/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A card of the rails' model may serve storage or management, and be set up for that. */
#ifndef HWCNT_HEALTH_LAYOUT_H
#define HWCNT_HEALTH_LAYOUT_H

#include "model/snapshot.h"

#define OF_OTHER_NETWORK "; this port seems to serve another network"

/* How @port compares with the twins that it differs from. The rest starts as zeros. */
struct layout {
	const struct hwcnt_port *port;
	size_t twins;
	size_t at_other_rate, with_other_mtu, without_ipv4, with_other_prefix;
	const char *first_subnet;
	size_t in_first_subnet;
	bool shares_subnet;
	size_t addresses; /* of the family that @port has */
	uint64_t lowest, highest; /* of those */
};

void layout_add(struct layout *layout, const struct hwcnt_port *twin);
/* If so, it is no fault that the port differs from these twins. */
bool layout_shows_other_network(const struct layout *layout);

#endif
