/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Judges the GIDs, routes and MTU of an active port. @earlier is the same port, or NULL. */
#ifndef HWCNT_HEALTH_NETWORK_H
#define HWCNT_HEALTH_NETWORK_H

#include "subject.h"

void judge_gids(const struct subject *subject, const struct hwcnt_port *port,
		const struct hwcnt_port *earlier);
void judge_routes(const struct subject *subject, const struct hwcnt_port *port);
void judge_mtu(const struct subject *subject, const struct hwcnt_port *port,
	       const struct hwcnt_port *earlier);

#endif
