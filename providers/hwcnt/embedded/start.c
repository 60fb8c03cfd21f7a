// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Puts a device together: a firmware, and the source that "hwcnt run" has named. */
#include <net/ethernet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "embedded.h"
#include "hwcnt_environment.h"

struct filter_entry {
	u8 mac[ETH_ALEN];
	pid_t adder;
};

static int query_link(void *host, struct hwcnt_link *link)
{
	struct embedded_device *device = host;
	int error = device->ops->query_link ? device->ops->query_link(device, link) :
					      embedded_query_identity(link);

	if (embedded_port_is_down())
		link->running = link->enabled = false;
	return -error;
}

static int add_address(void *host, const u8 *mac, void **handle)
{
	struct embedded_device *device = host;
	struct filter_entry *entry;
	int error;

	if (!device->ops->filter)
		return 0;
	entry = malloc(sizeof(*entry));
	error = entry ? device->ops->filter(device, mac, true) : ENOMEM;
	if (error) {
		free(entry);
		return -error;
	}
	memcpy(entry->mac, mac, ETH_ALEN);
	entry->adder = getpid();
	*handle = entry;
	return 0;
}

/* A forked child shares the filter with its parent, which may still need the entry. */
static void remove_address(void *host, void *handle)
{
	struct embedded_device *device = host;
	struct filter_entry *entry = handle;

	if (entry->adder == getpid())
		device->ops->filter(device, entry->mac, false);
	free(entry);
}

static const struct source_ops *choose_source(void)
{
	if (getenv(HWCNT_ENV_PCAP))
		return &playback_source;
	return getenv(HWCNT_ENV_WIRE) ? &wire_source : &live_source;
}

static int start(struct embedded_device *device)
{
	static const struct hwcnt_fw_host_ops host_ops = {
		.query_link = query_link,
		.add_port_counts = embedded_add_port_counts,
		.notify = embedded_notify,
		.add_address = add_address,
		.remove_address = remove_address,
	};
	struct hwcnt_fw_config config = {
		.ops = &host_ops,
		.host = device,
		.lanes = 1,
		.caps = HWCNT_CAP_EMBEDDED | device->ops->caps,
	};
	int error;

	if (device->sharing.run)
		config.caps |= HWCNT_CAP_CC_QUERY | HWCNT_CAP_CC_MODIFY;
	memcpy(config.guid, run_guid, sizeof(config.guid));
	error = -hwcnt_fw_create(&config, &device->fw);
	if (error)
		return error;
	error = device->ops->open(device);
	if (error)
		hwcnt_fw_destroy(device->fw);
	return error;
}

int embedded_device_start(struct embedded_device **started)
{
	struct embedded_device *device = calloc(1, sizeof(*device));
	int error;

	if (!device)
		return ENOMEM;
	device->ops = choose_source();
	pthread_mutex_init(&device->source_lock, NULL);
	device->sharing.run = run_get();
	pthread_mutex_init(&device->sharing.lock, NULL);
	pthread_mutex_init(&device->lock, NULL);
	pthread_mutex_init(&device->lane, NULL);

	error = embedded_open_recording(device);
	if (!error)
		error = start(device);
	if (!error) {
		embedded_watch_faults(device);
		*started = device;
		return 0;
	}
	own_file_close(&device->recording);
	free(device);
	return error;
}
