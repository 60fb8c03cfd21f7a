/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Starts the agents, on the hosts of --launch or else on this one, and probes with them. */
#ifndef HWCNT_PROBE_LAUNCH_H
#define HWCNT_PROBE_LAUNCH_H

#include <probe_hosts.h>

#include "options.h"

/* @hosts and @arguments end with NULL. Exits if it fails. */
struct probe_outcome probe_launched(const struct probe_request *request, const char *const *hosts,
				    size_t host_count, const char *const *arguments);

#endif
