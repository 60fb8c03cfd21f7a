/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_FABRIC_H
#define HWCNT_FABRIC_H

#include <pthread.h>

#include "model/snapshot.h"
#include "name_map.h"

struct hwcnt_fabric {
	pthread_mutex_t lock; /* guards all the rest */
	struct transport transport;
	struct names *names;
	struct name_map map;
	uint64_t max_age_ns;
	struct hwcnt_snapshot *topology; /* or NULL */
	uint64_t *downs; /* how often each of its cables had gone down when last read, or NULL */
	uint64_t discovered_ns;
	uint64_t retry_ns; /* the age at which to look for unknown nodes again, or 0 if there is
			      none */
	bool is_stale;
};

#endif
