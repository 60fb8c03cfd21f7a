// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The forwarding tables would tell only today's routes, and with adaptive routing not even those.
 * So this takes every shortest path, which is what the routing of a tree chooses from.
 */
#include "paths.h"
#include "tiers.h"

struct visit {
	size_t distance; /* from 1, or 0 until the switch is found */
	bool leads_to_host;
};

struct path_search {
	struct cable_set *set;
	const size_t *hosts_at;
	unsigned int *tiers;
	struct visit *visits; /* for each node */
	const struct hwcnt_device **queue;
	bool stays_in_a_tier; /* some cable of a path does */
};

static bool joins_switches(const struct hwcnt_port *port)
{
	return port->peer && port->device->node.is_switch && port->peer->device->node.is_switch;
}

/* Queues the switches, the nearest first, and returns their number. */
static size_t measure_distances(struct path_search *search, const struct hwcnt_device *start)
{
	size_t queued = 1;

	memset(search->visits, 0, start->snapshot->device_count * sizeof(*search->visits));
	search->visits[node_index(start)].distance = 1;
	search->queue[0] = start;
	for (size_t i = 0; i < queued; i++) {
		const struct hwcnt_device *device = search->queue[i];

		FOR_EACH(port, device->ports, device->port_count) {
			struct visit *next;

			if (!joins_switches(port))
				continue;
			next = &search->visits[node_index(port->peer->device)];
			if (next->distance)
				continue;
			next->distance = search->visits[node_index(device)].distance + 1;
			search->queue[queued++] = port->peer->device;
		}
	}
	return queued;
}

static void add_steps_from(struct path_search *search, const struct hwcnt_device *device)
{
	struct visit *own = &search->visits[node_index(device)];

	FOR_EACH(port, device->ports, device->port_count) {
		size_t next;

		if (!joins_switches(port))
			continue;
		next = node_index(port->peer->device);
		if (search->visits[next].distance != own->distance + 1 ||
		    !search->visits[next].leads_to_host)
			continue;
		own->leads_to_host = true;
		cable_set_add(search->set, port);
		if (search->tiers[next] == search->tiers[node_index(device)])
			search->stays_in_a_tier = true;
	}
}

static void add_paths_from(struct path_search *search, const struct hwcnt_device *start)
{
	size_t source = search->hosts_at[node_index(start)];

	for (size_t i = measure_distances(search, start); i--;) {
		size_t index = node_index(search->queue[i]), target = search->hosts_at[index];

		if (target && (target != source || target == SEVERAL_HOSTS))
			search->visits[index].leads_to_host = true;
		add_steps_from(search, search->queue[i]);
	}
}

bool add_paths(struct cable_set *set, const struct hwcnt_snapshot *sweep, const size_t *hosts_at)
{
	struct path_search search = {
		.set = set,
		.hosts_at = hosts_at,
		.tiers = find_tiers(sweep),
		.visits = calloc(sweep->device_count + 1, sizeof(struct visit)),
		.queue = calloc(sweep->device_count + 1, sizeof(const struct hwcnt_device *)),
	};
	bool has_memory = search.tiers && search.visits && search.queue;

	FOR_EACH(device, sweep->devices, sweep->device_count)
		if (has_memory && hosts_at[node_index(device)])
			add_paths_from(&search, device);
	/* That is no tree. The routing of a torus or a dragonfly also takes longer paths. */
	if (search.stays_in_a_tier)
		FOR_EACH_LINK(end, sweep) {
			if (joins_switches(end))
				cable_set_add(set, end);
		}
	free(search.tiers);
	free(search.visits);
	free(search.queue);
	return has_memory;
}
