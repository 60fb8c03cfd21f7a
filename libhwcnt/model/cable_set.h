/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Some cables of a fabric. They go by GUID and port, so that one set serves several sweeps. */
#ifndef HWCNT_MODEL_CABLE_SET_H
#define HWCNT_MODEL_CABLE_SET_H

#include "cables.h"

struct cable_set {
	struct set_node *nodes; /* by GUID; the caller frees them */
	size_t count;
};

/* Makes room for the cables of @sweep, before any is added. Returns false if memory runs out. */
bool cable_set_prepare(struct cable_set *set, const struct hwcnt_snapshot *sweep);
void cable_set_add(struct cable_set *set, const struct hwcnt_port *end);
/* A NULL @set has all cables. */
bool cable_set_has(const struct cable_set *set, const struct hwcnt_port *end);
/* Whether a cable of the set ends at @device, in any of the sweeps. */
bool cable_set_reaches(const struct cable_set *set, const struct hwcnt_device *device);
/* Takes all other cables out of @sweep, and the nodes that the set does not reach. */
void cable_set_limit(const struct cable_set *set, struct hwcnt_snapshot *sweep);

#endif
