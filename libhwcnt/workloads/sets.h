/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Gives a counter set's growth to the workload that has all of its QPs. */
#ifndef HWCNT_WORKLOADS_SETS_H
#define HWCNT_WORKLOADS_SETS_H

#include "followed.h"

struct known_sets {
	struct known_set *sets; /* by id */
	size_t count;
};

/* Takes the values of @port's sets out of @resources. They must have their common names. */
void sets_claim(struct known_sets *known, struct accounts *accounts, struct resources *resources,
		uint32_t port, enum driver_id driver, struct followed_qp *qps, size_t qp_count);
void sets_free(struct known_sets *known);

#endif
