// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "snapshot.h"

uint64_t hwcnt_snapshot_get_time_ns(const struct hwcnt_snapshot *snapshot)
{
	return snapshot->time_ns;
}

uint64_t hwcnt_snapshot_get_interval_ns(const struct hwcnt_snapshot *snapshot)
{
	return snapshot->interval_ns;
}

bool hwcnt_snapshot_is_partial(const struct hwcnt_snapshot *snapshot)
{
	return snapshot->is_partial;
}

const struct hwcnt_device *hwcnt_snapshot_get_device(const struct hwcnt_snapshot *snapshot,
						     size_t index)
{
	return index < snapshot->device_count ? &snapshot->devices[index] : NULL;
}

const char *hwcnt_device_get_name(const struct hwcnt_device *device)
{
	return device->name;
}

const char *hwcnt_device_get_driver(const struct hwcnt_device *device)
{
	return device->driver_name;
}

const struct hwcnt_values *hwcnt_device_get_values(const struct hwcnt_device *device)
{
	return &device->values;
}

const struct hwcnt_hardware *hwcnt_device_get_hardware(const struct hwcnt_device *device)
{
	return &device->hardware;
}

const struct hwcnt_port *hwcnt_device_get_port(const struct hwcnt_device *device, size_t index)
{
	return index < device->port_count ? &device->ports[index] : NULL;
}

uint32_t hwcnt_port_get_number(const struct hwcnt_port *port)
{
	return port->number;
}

uint64_t hwcnt_port_get_rate_bps(const struct hwcnt_port *port)
{
	return port->rate_bps;
}

uint32_t hwcnt_port_get_width(const struct hwcnt_port *port)
{
	return port->lanes;
}

const char *hwcnt_port_get_physical_state(const struct hwcnt_port *port)
{
	return port->physical_state;
}

const char *hwcnt_port_get_state(const struct hwcnt_port *port)
{
	return port->state;
}

const char *hwcnt_port_get_link_layer(const struct hwcnt_port *port)
{
	return port->link_layer;
}

const char *hwcnt_port_get_netdev(const struct hwcnt_port *port)
{
	return port->netdev;
}

const struct hwcnt_values *hwcnt_port_get_values(const struct hwcnt_port *port)
{
	return &port->values;
}

const struct hwcnt_qp *hwcnt_port_get_qp(const struct hwcnt_port *port, size_t index)
{
	return index < port->qp_count ? &port->qps[index] : NULL;
}

const struct hwcnt_workload *hwcnt_port_get_workload(const struct hwcnt_port *port, size_t index)
{
	return index < port->workloads.count ? &port->workloads.rows[index].workload : NULL;
}

const char *hwcnt_snapshot_get_host(const struct hwcnt_snapshot *snapshot)
{
	return snapshot->host;
}

const char *hwcnt_snapshot_get_boot_id(const struct hwcnt_snapshot *snapshot)
{
	return snapshot->boot_id;
}
