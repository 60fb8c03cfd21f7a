// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "snapshot.h"

const char *const interface_states[INTERFACE_STATES] = { "unknown", "up", "no_link", "disabled" };

struct hwcnt_snapshot *snapshot_new(struct names *names)
{
	struct hwcnt_snapshot *snapshot = calloc(1, sizeof(*snapshot));

	if (snapshot)
		snapshot->names = names_hold(names);
	return snapshot;
}

struct hwcnt_device *snapshot_add_device(struct hwcnt_snapshot *snapshot, const char *name)
{
	struct hwcnt_device *device = APPEND(snapshot->devices, snapshot->device_count);

	if (!device)
		return NULL;
	device->name = escaped_copy(name);
	device->driver_name = drivers[DRIVER_UNKNOWN]->name;
	device->index = NO_INDEX;
	return device->name ? device : NULL;
}

struct hwcnt_port *device_add_port(struct hwcnt_device *device, uint32_t number)
{
	struct hwcnt_port *port = APPEND(device->ports, device->port_count);

	if (port)
		port->number = number;
	return port;
}

struct hwcnt_device *snapshot_copy_device(struct hwcnt_snapshot *snapshot,
					  const struct hwcnt_device *original)
{
	struct hwcnt_device *device = snapshot_add_device(snapshot, original->name);

	if (!device)
		return NULL;
	device->driver_name = original->driver_name;
	device->driver = original->driver;
	device->id = original->id;
	device->index = original->index;
	device->has_more_ports = original->has_more_ports;
	device->last_port = original->last_port;
	device->hardware = original->hardware;
	device->node = original->node;
	return device;
}

struct hwcnt_port *device_copy_port(struct hwcnt_device *device, const struct hwcnt_port *original)
{
	struct hwcnt_port *port = device_add_port(device, original->number);

	if (!port)
		return NULL;
	port->role = original->role;
	port->attachment = original->attachment;
	port->lanes = original->lanes;
	port->rate_bps = original->rate_bps;
	port->state = original->state;
	port->physical_state = original->physical_state;
	port->link_layer = original->link_layer;
	port->netdev = original->netdev ? strdup(original->netdev) : NULL;
	port->bond_members = original->bond_members ? strdup(original->bond_members) : NULL;
	if ((original->netdev && !port->netdev) || (original->bond_members && !port->bond_members))
		return NULL;
	return port;
}

bool port_add_qp(struct hwcnt_port *port, const struct hwcnt_qp *qp)
{
	struct hwcnt_qp *copy = APPEND(port->qps, port->qp_count);

	if (!copy)
		return false;
	*copy = *qp;
	copy->owner = qp->owner ? escaped_copy(qp->owner) : NULL;
	return copy->owner || !qp->owner;
}

struct counter_set *port_find_set(const struct hwcnt_port *port, uint32_t id)
{
	FOR_EACH(set, port->sets, port->set_count)
		if (set->id == id)
			return set;
	return NULL;
}

bool port_is_active(const struct hwcnt_port *port)
{
	return port->state && starts_with(port->state, "ACTIVE");
}

bool port_is_infiniband(const struct hwcnt_port *port)
{
	return port->link_layer && !strcmp(port->link_layer, "InfiniBand");
}

bool device_is_software(const struct hwcnt_device *device)
{
	return device->driver == DRIVER_hwcnt || device->driver == DRIVER_hwcnt_embedded ||
	       device->driver == DRIVER_rxe;
}

bool device_is_switch(const struct hwcnt_device *device)
{
	if (!drivers[device->driver]->has_representors || device->last_port <= 1)
		return false;
	FOR_EACH_RAW(value, &device->values)
		if (starts_with(value->name, HW_COUNTERS))
			return true;
	return false;
}

static bool is_uplink(const struct hwcnt_device *device, const struct hwcnt_port *port)
{
	if (!device_is_switch(device))
		return false;
	/* The kernel numbers the uplink after the functions. */
	return port->role == ROLE_UNKNOWN ? port->number == device->last_port :
					    port->role == ROLE_UPLINK;
}

const struct hwcnt_values *port_shared_values(const struct hwcnt_device *device,
					      const struct hwcnt_port *port)
{
	bool is_alone = device->port_count == 1 && !device->has_more_ports;

	return is_alone || is_uplink(device, port) ? &device->values : NULL;
}

enum place port_place(const struct hwcnt_device *device, const struct hwcnt_port *port)
{
	if (is_uplink(device, port))
		return ON_UPLINK;
	return port->link_layer && !strcmp(port->link_layer, "Ethernet") ? ON_ETHERNET_PORT :
									   ON_INFINIBAND_PORT;
}

static int compare_devices(const void *a, const void *b)
{
	return strverscmp(((const struct hwcnt_device *)a)->name,
			  ((const struct hwcnt_device *)b)->name);
}

static int compare_ports(const void *a, const void *b)
{
	const struct hwcnt_port *first = a, *second = b;

	return (first->number > second->number) - (first->number < second->number);
}

static void seal_device(struct hwcnt_device *device)
{
	if (device->port_count)
		qsort(device->ports, device->port_count, sizeof(*device->ports), compare_ports);
	FOR_EACH(port, device->ports, device->port_count) {
		port->device = device;
		workloads_seal(&port->workloads);
		FOR_EACH(qp, port->qps, port->qp_count) {
			const struct counter_set *set =
				qp->counter_set ? port_find_set(port, qp->counter_set_id) : NULL;

			qp->counter_set = set ? &set->values : NULL;
		}
	}
}

void snapshot_seal(struct hwcnt_snapshot *snapshot)
{
	if (snapshot->device_count)
		qsort(snapshot->devices, snapshot->device_count, sizeof(*snapshot->devices),
		      compare_devices);
	FOR_EACH(device, snapshot->devices, snapshot->device_count) {
		device->snapshot = snapshot;
		seal_device(device);
	}
}

void port_release(struct hwcnt_port *port)
{
	FOR_EACH(qp, port->qps, port->qp_count)
		free((char *)qp->owner);
	FOR_EACH(set, port->sets, port->set_count)
		free(set->values.values);
	free(port->qps);
	free(port->sets);
	workloads_free(&port->workloads);
	free(port->bond_members);
	free(port->interfaces);
	free(port->values.values);
	free(port->netdev);
	setup_free(&port->setup);
}

void device_release(struct hwcnt_device *device)
{
	FOR_EACH(port, device->ports, device->port_count)
		port_release(port);
	free(device->ports);
	free(device->values.values);
	free(device->name);
	setup_free(&device->setup);
}

void hwcnt_snapshot_free(struct hwcnt_snapshot *snapshot)
{
	if (!snapshot)
		return;
	FOR_EACH(device, snapshot->devices, snapshot->device_count)
		device_release(device);
	FOR_EACH(change, snapshot->changes, snapshot->change_count)
		free(change->texts);
	setup_free(&snapshot->setup);
	free(snapshot->changes);
	free(snapshot->idle_functions);
	free(snapshot->devices);
	free(snapshot->links);
	names_release(snapshot->names);
	free(snapshot);
}

const struct hwcnt_device *hwcnt_snapshot_find_device(const struct hwcnt_snapshot *snapshot,
						      const char *name)
{
	const struct hwcnt_device key = { .name = (char *)name };

	if (!snapshot->device_count)
		return NULL;
	return bsearch(&key, snapshot->devices, snapshot->device_count, sizeof(key),
		       compare_devices);
}

const struct hwcnt_port *hwcnt_device_find_port(const struct hwcnt_device *device, uint32_t number)
{
	const struct hwcnt_port key = { .number = number };

	if (!device->port_count)
		return NULL;
	return bsearch(&key, device->ports, device->port_count, sizeof(key), compare_ports);
}
