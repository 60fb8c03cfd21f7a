/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The cables between switches that the traffic among some hosts can cross. */
#ifndef HWCNT_HEALTH_PATHS_H
#define HWCNT_HEALTH_PATHS_H

#include "model/cable_set.h"

#define SEVERAL_HOSTS SIZE_MAX

/*
 * @hosts_at has for each switch the number, from 1, of the host that is attached to it, or
 * SEVERAL_HOSTS, or 0. Returns false if memory runs out.
 */
bool add_paths(struct cable_set *set, const struct hwcnt_snapshot *sweep, const size_t *hosts_at);

#endif
