/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The link downs that a reboot or a restart of the driver explains. */
#ifndef HWCNT_HEALTH_RESTARTS_H
#define HWCNT_HEALTH_RESTARTS_H

#include "model/snapshot.h"

/* For each link of a port. @growth is that port in the difference of @start and @now. */
unsigned int downs_of_restart(const struct hwcnt_snapshot *start, const struct hwcnt_snapshot *now,
			      const struct hwcnt_port *growth);

#endif
