/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A cable between switches can be up and pass nothing, while all queries of a sweep take other
 * cables. So the query for its state goes through the cable itself.
 */
#ifndef HWCNT_FABRIC_TRUNKS_H
#define HWCNT_FABRIC_TRUNKS_H

#include "model/cables.h"
#include "rounds.h"

static inline bool is_trunk(const struct hwcnt_port *port)
{
	return port->peer && port->device->node.is_switch && port->peer->device->node.is_switch;
}

/*
 * Sets *@has_changed if a trunk is not as @sweep has it, or passes nothing. Those of silent
 * switches are left out. Adds to *@datagrams. Returns 0 or a negative errno.
 */
int check_trunks(struct transport *transport, const struct hwcnt_snapshot *sweep, bool *has_changed,
		 uint64_t *datagrams);

#endif
