// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the libibverbs calls that would go to the kernel without asking a provider. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "embedded.h"

#define SYSFS_DEVICES "/sys/class/infiniband/"

static struct ibv_device *_Atomic embedded;

bool embedded_is_ours(const struct ibv_device *device)
{
	return device == embedded;
}

/* The list lacks a device that cannot be opened, as in a container. Its counters are in sysfs. */
static bool is_name_taken(const char *name, struct ibv_device *const *others)
{
	char path[sizeof(SYSFS_DEVICES) + IBV_SYSFS_NAME_MAX];

	snprintf(path, sizeof(path), SYSFS_DEVICES "%s", name);
	if (!access(path, F_OK))
		return true;
	for (; others && *others; others++)
		if (!strcmp(name, (*others)->name))
			return true;
	return false;
}

EXPORT struct ibv_device **ibv_get_device_list(int *num_devices)
{
	struct ibv_device **others, **list;
	struct ibv_device *device;
	int count = 0;

	/* This fails on a host with no RDMA support, which is no reason to hide our device. */
	others = NEXT_1_1(ibv_get_device_list)(&count);
	if (!others)
		count = 0;
	list = calloc(count + 2, sizeof(struct ibv_device *));
	device = list ? hwcntdv_get_embedded_device(&embedded_transport) : NULL;
	if (!device) {
		free(list);
		if (num_devices)
			*num_devices = count;
		return others;
	}

	for (unsigned int number = 0; is_name_taken(device->name, others); number++)
		snprintf(device->name, sizeof(device->name), "hwcnt%u", number);
	embedded = device;
	list[0] = device;
	for (int i = 0; i < count; i++)
		list[i + 1] = others[i];
	free(others);
	if (num_devices)
		*num_devices = count + 1;
	return list;
}

EXPORT __be64 ibv_get_device_guid(struct ibv_device *device)
{
	__be64 guid;

	if (device != embedded)
		return NEXT_1_1(ibv_get_device_guid)(device);
	memcpy(&guid, embedded_guid, sizeof(guid));
	return guid;
}

EXPORT int ibv_get_device_index(struct ibv_device *device)
{
	return device == embedded ? -1 : NEXT(ibv_get_device_index)(device);
}

EXPORT struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	struct hwcnt_session *session = embedded_find_session(context);

	return session ? embedded_create_channel(session) : NEXT(ibv_create_comp_channel)(context);
}

EXPORT int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	struct hwcnt_session *session = embedded_find_session(channel->context);

	return session ? embedded_destroy_channel(session, channel) :
			 NEXT(ibv_destroy_comp_channel)(channel);
}
