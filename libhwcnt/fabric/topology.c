// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "topology.h"

static bool adopt(struct names *names, const char **text)
{
	if (!*text)
		return true;
	*text = names_add_text(names, *text);
	return *text;
}

static bool copy_node(struct hwcnt_snapshot *topology, const struct hwcnt_device *original)
{
	struct hwcnt_device *device = sweep_add_node(topology, original->node.guid);
	struct names *names = topology->names;

	if (!device)
		return false;
	device->last_port = original->last_port;
	device->node.is_switch = original->node.is_switch;
	device->node.description = original->node.description;
	device->hardware.model = original->hardware.model;
	return adopt(names, &device->node.description) && adopt(names, &device->hardware.model);
}

static bool copy_port(struct names *names, struct hwcnt_device *device,
		      const struct hwcnt_port *original)
{
	struct hwcnt_port *port = device_copy_port(device, original);

	if (!port)
		return false;
	port->physical_state = NULL;
	port->link_layer = "InfiniBand";
	return adopt(names, &port->state);
}

struct hwcnt_snapshot *topology_copy(const struct hwcnt_snapshot *sweep, struct names *names)
{
	struct hwcnt_snapshot *topology = snapshot_new(names);
	bool is_whole = topology;

	for (size_t i = 0; is_whole && i < sweep->device_count; i++) {
		is_whole = copy_node(topology, &sweep->devices[i]);
		FOR_EACH(port, sweep->devices[i].ports, sweep->devices[i].port_count)
			is_whole = is_whole && copy_port(names, &topology->devices[i], port);
	}
	if (is_whole)
		snapshot_seal(topology);
	if (is_whole && cables_connect(topology))
		return topology;
	hwcnt_snapshot_free(topology);
	return NULL;
}

/* @near and @far are the ends of an earlier cable. */
static bool recall(struct hwcnt_snapshot *topology, const struct hwcnt_port *near,
		   const struct hwcnt_port *far)
{
	struct hwcnt_port *port = sweep_find_port(topology, near->device->node.guid, near->number);
	uint64_t guid = far->device->node.guid;
	struct hwcnt_port recalled = *far;
	struct hwcnt_device *device;

	if (!port || port->attachment.peer_guid || sweep_find_port(topology, guid, far->number))
		return true;
	port->attachment.peer_guid = guid;
	port->attachment.peer_port = far->number;
	recalled.state = port->state;
	recalled.lanes = port->lanes;
	recalled.rate_bps = port->rate_bps;
	recalled.attachment.speed = port->attachment.speed;
	if (!sweep_find_node(topology, guid)) {
		if (!copy_node(topology, far->device))
			return false;
		snapshot_seal(topology);
	}
	device = sweep_find_node(topology, guid);
	/* A switch that answered by another way has told its LID and its size. */
	if (device->node.is_switch && device->port_count) {
		recalled.attachment.lid = device->ports->attachment.lid;
		recalled.attachment.capabilities = device->ports->attachment.capabilities;
	}
	if (!copy_port(topology->names, device, &recalled))
		return false;
	snapshot_seal(topology);
	return true;
}

int topology_recall_silent(struct hwcnt_snapshot *topology, const struct hwcnt_snapshot *earlier)
{
	FOR_EACH_LINK(port, earlier)
		if (port->peer &&
		    (!recall(topology, port, port->peer) || !recall(topology, port->peer, port)))
			return -ENOMEM;
	return 0;
}

bool topology_has_strangers(const struct hwcnt_snapshot *topology)
{
	FOR_EACH_LINK(port, topology)
		if (!port->peer)
			return true;
	return false;
}

bool topology_lacks_origin(const struct hwcnt_snapshot *topology)
{
	FOR_EACH(device, topology->devices, topology->device_count)
		FOR_EACH(port, device->ports, device->port_count)
			if (port->attachment.is_origin)
				return false;
	return true;
}

bool topology_lacks_modes(const struct hwcnt_snapshot *topology)
{
	FOR_EACH_LINK(port, topology)
		if (port->attachment.supported)
			return false;
	return true;
}

const struct hwcnt_port **topology_find_entries(const struct hwcnt_snapshot *topology)
{
	size_t count = topology->device_count, queued = 0;
	/* The second half is the queue of the search. */
	const struct hwcnt_port **entries =
		calloc(2 * count + 1, sizeof(const struct hwcnt_port *));
	const struct hwcnt_port **queue;

	if (!entries)
		return NULL;
	queue = entries + count;
	FOR_EACH(device, topology->devices, count)
		FOR_EACH(port, device->ports, device->port_count)
			if (port->attachment.is_origin && !queued)
				entries[node_index(device)] = queue[queued++] = port;
	for (size_t i = 0; i < queued; i++) {
		const struct hwcnt_device *device = queue[i]->device;

		if (device->node.silence && !is_unrouted(device))
			continue;
		FOR_EACH(port, device->ports, device->port_count) {
			const struct hwcnt_port *peer = port->peer;

			if ((device->node.is_switch || port->attachment.is_origin) && peer &&
			    !entries[node_index(peer->device)])
				entries[node_index(peer->device)] = queue[queued++] = peer;
		}
	}
	return entries;
}

bool topology_route(const struct hwcnt_port *const *entries, const struct hwcnt_port *port,
		    struct route *route)
{
	uint8_t backwards[MAX_HOPS];
	unsigned int hops = 0;

	if (port->device->node.is_switch)
		port = entries[node_index(port->device)];
	while (port && !port->attachment.is_origin) {
		if (!port->peer || hops == MAX_HOPS)
			return false;
		backwards[hops++] = port->peer->number;
		port = entries[node_index(port->peer->device)];
	}
	for (route->hops = 0; hops; route->hops++)
		route->ports[route->hops] = backwards[--hops];
	return port;
}

bool topology_route_through(const struct hwcnt_port *const *entries, const struct hwcnt_port *port,
			    struct route *route)
{
	if (!topology_route(entries, port, route) || route->hops == MAX_HOPS)
		return false;
	route->ports[route->hops++] = port->number;
	return true;
}

bool topology_other_route(const struct hwcnt_port *const *entries,
			  const struct hwcnt_device *device, struct route *route)
{
	FOR_EACH(port, device->ports, device->port_count) {
		const struct hwcnt_port *far = port->peer;

		if (port == entries[node_index(device)] || !far || !far->device->node.is_switch ||
		    (far->device->node.silence && !is_unrouted(far->device)))
			continue;
		if (topology_route_through(entries, far, route))
			return true;
	}
	return false;
}

bool topology_has_link(const struct hwcnt_port *port, struct port_info info)
{
	if (!port)
		return !info.is_up;
	return port->state && !strcmp(port->state, info.state) && port->lanes == info.lanes &&
	       port->rate_bps == port_info_rate_bps(&info);
}
