/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How the counter of a raw name behaves. This is worked out once for each name. */
#ifndef HWCNT_MODEL_TRAITS_H
#define HWCNT_MODEL_TRAITS_H

#include "vendors/lookup.h"
#include "vocabulary/pma.h"

struct traits {
	driver_set gauge_on;
	driver_set wraps_on; /* at 32 bits */
	driver_set pma_wraps_on; /* at its width */
	driver_set votes_for;
	driver_set unknown_on;
	driver_set other_error_on;
	driver_set unfilled_on[PLACES];
	bool is_of_interface;
	struct pma_width pma;
};

void traits_init(struct traits *traits, const char *raw);
void traits_vote(const struct traits *traits, unsigned int votes[DRIVERS]);

#endif
