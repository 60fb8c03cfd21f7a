// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdio.h>

#include <hwcnt.h>

#include "host.h"
#include "util/array.h"

/* libhwcnt selects devices as in every other command, and knows their drivers. */
static int list_devices(const struct prober_options *options, struct hwcnt_snapshot **snapshot)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	int error;

	if (!reader)
		return -ENOMEM;
	error = hwcnt_reader_set_origins(reader, HWCNT_FROM_SYSFS);
	for (size_t i = 0; i < options->device_count && !error; i++)
		error = hwcnt_reader_select_device(reader, options->devices[i]);
	if (!error)
		error = hwcnt_reader_take(reader, snapshot);
	hwcnt_reader_free(reader);
	return error;
}

static struct ibv_device *find_device(struct ibv_device **devices, const char *name)
{
	for (; devices && *devices; devices++)
		if (!strcmp(ibv_get_device_name(*devices), name))
			return *devices;
	return NULL;
}

static void free_port(struct host_port *own)
{
	tracer_free(&own->tracer);
	sender_close(&own->sender);
	receiver_close(&own->receiver);
	for (size_t i = 0; i < own->peer_count; i++)
		peer_free(own->peers[i]);
	free(own->peers);
	port_close(&own->port);
	free(own);
}

static int add_ports(struct host *host, const struct hwcnt_device *device,
		     struct ibv_device **devices, int gid_index)
{
	const char *name = hwcnt_device_get_name(device);
	const struct hwcnt_port *port;

	for (size_t i = 0; (port = hwcnt_device_get_port(device, i)); i++) {
		struct host_port *own = calloc(1, sizeof(*own));

		if (!own || !array_make_room((void **)&host->ports, host->port_count,
					     sizeof(struct host_port *))) {
			free(own);
			return -ENOMEM;
		}
		host->ports[host->port_count++] = own;
		snprintf(own->port.info.device, sizeof(own->port.info.device), "%s", name);
		own->port.info.number = hwcnt_port_get_number(port);
		own->port.driver = probe_driver_find(hwcnt_device_get_driver(device));
		port_open(&own->port, find_device(devices, name), gid_index);
	}
	return 0;
}

static int skip_failed_ports(struct host *host)
{
	size_t kept = 0;
	int error = 0;

	for (size_t i = 0; i < host->port_count; i++) {
		struct host_port *own = host->ports[i];
		struct prober_skip *skip;

		if (!port_has_failed(&own->port)) {
			host->ports[kept++] = own;
			continue;
		}
		skip = APPEND(host->skips, host->skip_count);
		if (skip) {
			memcpy(skip->device, own->port.info.device, sizeof(skip->device));
			memcpy(skip->reason, own->port.info.failure, sizeof(skip->reason));
			skip->number = own->port.info.number;
		} else {
			error = -ENOMEM;
		}
		free_port(own);
	}
	host->port_count = kept;
	return error;
}

static int open_queues(struct host *host)
{
	for (size_t i = 0; i < host->port_count; i++) {
		struct host_port *own = host->ports[i];

		if (sender_open(&own->sender, &own->port))
			receiver_open(&own->receiver, &own->port, host->port_count);
	}
	return skip_failed_ports(host);
}

int host_open(struct host *host, const struct prober_options *options)
{
	const struct hwcnt_device *device;
	struct hwcnt_snapshot *snapshot;
	struct ibv_device **devices;
	int error;

	error = list_devices(options, &snapshot);
	if (error)
		return error;
	devices = ibv_get_device_list(NULL);
	for (size_t i = 0; !error && (device = hwcnt_snapshot_get_device(snapshot, i)); i++)
		error = add_ports(host, device, devices, options->gid_index);
	if (devices)
		ibv_free_device_list(devices);
	hwcnt_snapshot_free(snapshot);

	if (!error)
		error = skip_failed_ports(host);
	return error ? error : open_queues(host);
}

void host_close(struct host *host)
{
	for (size_t i = 0; i < host->port_count; i++)
		free_port(host->ports[i]);
	free(host->ports);
	free(host->skips);
}
