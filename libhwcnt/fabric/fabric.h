/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_FABRIC_H
#define HWCNT_FABRIC_H

#include <pthread.h>

#include "name_map.h"

struct hwcnt_fabric {
	pthread_mutex_t lock; /* guards all the rest */
	struct transport transport;
	struct names *names;
	struct name_map map;
	uint64_t max_age_ns;
	struct hwcnt_snapshot *topology; /* or NULL */
	uint64_t discovered_ns;
	bool is_doubtful; /* some of the topology could not be confirmed */
	bool is_stale;
};

#endif
