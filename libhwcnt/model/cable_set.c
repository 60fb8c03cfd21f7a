// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cable_set.h"

struct set_node {
	uint64_t guid;
	bool is_reached;
	bool has_port[UINT8_MAX + 1];
};

static int compare_guids(const void *first, const void *second)
{
	const uint64_t *a = first, *b = second;

	return (*a > *b) - (*a < *b);
}

static struct set_node *find_node(const struct cable_set *set, uint64_t guid)
{
	if (!set->count)
		return NULL;
	return bsearch(&guid, set->nodes, set->count, sizeof(*set->nodes), compare_guids);
}

bool cable_set_prepare(struct cable_set *set, const struct hwcnt_snapshot *sweep)
{
	struct set_node *nodes =
		reallocarray(set->nodes, set->count + sweep->device_count + 1, sizeof(*nodes));
	size_t count = set->count;

	if (!nodes)
		return false;
	set->nodes = nodes;
	FOR_EACH(device, sweep->devices, sweep->device_count)
		if (!find_node(set, device->node.guid))
			nodes[count++] = (struct set_node){ .guid = device->node.guid };
	set->count = count;
	qsort(nodes, count, sizeof(*nodes), compare_guids);
	return true;
}

static void add_end(struct cable_set *set, const struct hwcnt_port *end)
{
	struct set_node *node = find_node(set, end->device->node.guid);

	if (!node)
		return;
	node->is_reached = true;
	node->has_port[end->number] = true;
}

void cable_set_add(struct cable_set *set, const struct hwcnt_port *end)
{
	add_end(set, end);
	if (end->peer)
		add_end(set, end->peer);
}

static bool has_end(const struct cable_set *set, uint64_t guid, uint32_t port)
{
	const struct set_node *node = find_node(set, guid);

	return node && node->has_port[port];
}

/* This must not look at *@end->peer, since the ports move while a sweep is limited. */
bool cable_set_has(const struct cable_set *set, const struct hwcnt_port *end)
{
	const struct attachment *far = &end->attachment;

	if (!set)
		return true;
	return has_end(set, end->device->node.guid, end->number) &&
	       (!end->peer || has_end(set, far->peer_guid, far->peer_port));
}

bool cable_set_reaches(const struct cable_set *set, const struct hwcnt_device *device)
{
	const struct set_node *node;

	if (!set)
		return true;
	node = find_node(set, device->node.guid);
	return node && node->is_reached;
}

static void limit_ports(const struct cable_set *set, struct hwcnt_device *device)
{
	size_t kept = 0;

	FOR_EACH(port, device->ports, device->port_count) {
		if (cable_set_has(set, port)) {
			port->peer = NULL;
			device->ports[kept++] = *port;
		} else {
			port_release(port);
		}
	}
	device->port_count = kept;
}

void cable_set_limit(const struct cable_set *set, struct hwcnt_snapshot *sweep)
{
	size_t kept = 0;

	FOR_EACH(device, sweep->devices, sweep->device_count) {
		if (cable_set_reaches(set, device)) {
			limit_ports(set, device);
			sweep->devices[kept++] = *device;
		} else {
			device_release(device);
		}
	}
	sweep->device_count = kept;
	snapshot_seal(sweep);
	cables_relist(sweep);
}
