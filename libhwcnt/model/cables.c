// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "cables.h"

struct guid_name guid_name(uint64_t guid)
{
	struct guid_name name;

	snprintf(name.text, sizeof(name.text), "0x%016" PRIx64, guid);
	return name;
}

struct hwcnt_device *sweep_add_node(struct hwcnt_snapshot *sweep, uint64_t guid)
{
	struct hwcnt_device *device = snapshot_add_device(sweep, guid_name(guid).text);

	if (device)
		device->node.guid = guid;
	return device;
}

struct hwcnt_device *sweep_find_node(const struct hwcnt_snapshot *sweep, uint64_t guid)
{
	return (struct hwcnt_device *)hwcnt_snapshot_find_device(sweep, guid_name(guid).text);
}

struct hwcnt_port *sweep_find_port(const struct hwcnt_snapshot *sweep, uint64_t guid,
				   uint32_t number)
{
	const struct hwcnt_device *device = sweep_find_node(sweep, guid);

	return device ? (struct hwcnt_port *)hwcnt_device_find_port(device, number) : NULL;
}

bool is_first_end(const struct hwcnt_port *port)
{
	const struct hwcnt_port *peer = port->peer;

	if (!peer)
		return true;
	if (port->device->node.is_switch != peer->device->node.is_switch)
		return port->device->node.is_switch;
	return port->device == peer->device ? port <= peer : port->device < peer->device;
}

static void find_peer(struct hwcnt_port *port)
{
	const struct attachment *own = &port->attachment;
	struct hwcnt_port *peer =
		sweep_find_port(port->device->snapshot, own->peer_guid, own->peer_port);

	if (!peer || peer->attachment.peer_guid != port->device->node.guid ||
	    peer->attachment.peer_port != port->number)
		return;
	port->peer = peer;
	peer->peer = port;
}

static int compare_names(const void *first, const void *second)
{
	struct hwcnt_node *const *a = first, *const *b = second;

	return strcmp((*a)->name, (*b)->name);
}

/* Switches with no management all have one description. */
bool sweep_mark_namesakes(struct hwcnt_snapshot *sweep)
{
	struct hwcnt_node **nodes = calloc(sweep->device_count + 1, sizeof(struct hwcnt_node *));
	size_t count = 0;

	if (!nodes)
		return false;
	FOR_EACH(device, sweep->devices, sweep->device_count) {
		device->node.has_namesake = false;
		if (device->node.name)
			nodes[count++] = &device->node;
	}
	qsort(nodes, count, sizeof(struct hwcnt_node *), compare_names);
	for (size_t i = 1; i < count; i++)
		if (!compare_names(&nodes[i - 1], &nodes[i]))
			nodes[i - 1]->has_namesake = nodes[i]->has_namesake = true;
	free(nodes);
	return true;
}

void cables_relist(struct hwcnt_snapshot *sweep)
{
	sweep->sweep.nodes = sweep->device_count;
	sweep->sweep.links = 0;
	FOR_EACH(device, sweep->devices, sweep->device_count) {
		FOR_EACH(port, device->ports, device->port_count) {
			if (!port->peer)
				find_peer(port);
			if (is_first_end(port))
				sweep->links[sweep->sweep.links++] = port;
		}
	}
	sweep->links[sweep->sweep.links] = NULL;
}

bool cables_connect(struct hwcnt_snapshot *sweep)
{
	size_t ports = 0;

	FOR_EACH(device, sweep->devices, sweep->device_count)
		ports += device->port_count;
	free(sweep->links);
	sweep->links = calloc(ports + 1, sizeof(const struct hwcnt_port *));
	if (!sweep->links)
		return false;
	sweep->is_sweep = true;
	cables_relist(sweep);
	return sweep_mark_namesakes(sweep);
}

const struct hwcnt_sweep *hwcnt_snapshot_get_sweep(const struct hwcnt_snapshot *snapshot)
{
	return snapshot->is_sweep ? &snapshot->sweep : NULL;
}

const struct hwcnt_node *hwcnt_device_get_node(const struct hwcnt_device *device)
{
	return device->node.guid ? &device->node : NULL;
}

const struct hwcnt_port *hwcnt_snapshot_get_link(const struct hwcnt_snapshot *snapshot,
						 size_t index)
{
	return index < snapshot->sweep.links ? snapshot->links[index] : NULL;
}

const struct hwcnt_port *hwcnt_port_get_peer(const struct hwcnt_port *port)
{
	return port->peer;
}

const struct hwcnt_device *hwcnt_port_get_device(const struct hwcnt_port *port)
{
	return port->device;
}

uint32_t hwcnt_port_get_lid(const struct hwcnt_port *port)
{
	return port->attachment.lid;
}
