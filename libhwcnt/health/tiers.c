// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "tiers.h"

/* A spine may have a host or two, such as the subnet manager's. */
static bool is_leaf(const struct hwcnt_device *device)
{
	size_t adapters = 0;

	FOR_EACH(port, device->ports, device->port_count)
		adapters += port->peer && !port->peer->device->node.is_switch;
	return device->node.is_switch && 4 * adapters > device->port_count;
}

unsigned int *find_tiers(const struct hwcnt_snapshot *sweep)
{
	size_t count = sweep->device_count, queued = 0;
	/* The second half is the queue of the search. */
	unsigned int *tiers = calloc(2 * count + 1, sizeof(*tiers)), *queue;

	if (!tiers)
		return NULL;
	queue = tiers + count;
	for (size_t i = 0; i < count; i++) {
		if (!is_leaf(&sweep->devices[i]))
			continue;
		tiers[i] = LEAF_TIER;
		queue[queued++] = i;
	}
	for (size_t i = 0; i < queued; i++) {
		const struct hwcnt_device *device = &sweep->devices[queue[i]];

		FOR_EACH(port, device->ports, device->port_count) {
			const struct hwcnt_device *next = port->peer ? port->peer->device : NULL;

			if (!next || !next->node.is_switch || tiers[node_index(next)])
				continue;
			tiers[node_index(next)] = tiers[queue[i]] + 1;
			queue[queued++] = node_index(next);
		}
	}
	return tiers;
}
