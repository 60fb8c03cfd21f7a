// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the libibverbs calls that would go to the kernel without asking a provider. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "embedded.h"
#include "hwcnt_sysfs.h"

static struct ibv_device *_Atomic embedded;
static _Thread_local bool is_importing;

bool embedded_is_ours(const struct ibv_device *device)
{
	return device == embedded;
}

static void name_device(struct ibv_device *device)
{
	struct run_names names = run_get_names(run_get());

	snprintf(device->name, sizeof(device->name), "%s", names.device);
	snprintf(device->dev_name, sizeof(device->dev_name), "%s", names.node);
	snprintf(device->ibdev_path, sizeof(device->ibdev_path), SYSFS_DEVICES "/%s", names.device);
	snprintf(device->dev_path, sizeof(device->dev_path), SYSFS_VERBS_DEVICES "/%s", names.node);
}

EXPORT struct ibv_device **ibv_get_device_list(int *num_devices)
{
	void *library = LOADER_CALLERS_LIBRARY();
	struct ibv_device **others, **list;
	struct ibv_device *device;
	bool was_host_only;
	int count = 0;

	if (!library) {
		if (num_devices)
			*num_devices = 0;
		errno = ENOSYS;
		return NULL;
	}
	if (is_importing)
		return LOADER_FUNCTION(library, ibv_get_device_list)(num_devices);

	/* This comes first, so that the library finds the kernel's hwcnt devices too. */
	device = hwcntdv_get_embedded_device(&embedded_transport, library);
	/* libibverbs would take our files for those of a device that has no provider. */
	was_host_only = sysfs_show_host_only(true);
	/* This fails on a host with no RDMA support, which is no reason to hide our device. */
	others = LOADER_FUNCTION(library, ibv_get_device_list)(&count);
	sysfs_show_host_only(was_host_only);
	if (!others)
		count = 0;
	list = device ? calloc(count + 2, sizeof(struct ibv_device *)) : NULL;
	if (!list) {
		if (num_devices)
			*num_devices = count;
		return others;
	}

	if (device != embedded)
		name_device(device);
	embedded = device;
	list[0] = device;
	for (int i = 0; i < count; i++)
		list[i + 1] = others[i];
	free(others);
	if (num_devices)
		*num_devices = count + 1;
	return list;
}

/* The library looks through the device list, and would crash at a device that has no file. */
EXPORT struct ibv_context *ibv_import_device(int cmd_fd)
{
	struct ibv_context *context;

	is_importing = true;
	context = LOADER_REAL(ibv_import_device)(cmd_fd);
	is_importing = false;
	return context;
}

EXPORT __be64 ibv_get_device_guid(struct ibv_device *device)
{
	__be64 guid;

	if (device != embedded)
		return LOADER_REAL(ibv_get_device_guid)(device);
	memcpy(&guid, run_guid, sizeof(guid));
	return guid;
}

/* The kernel has no index for the device. For -1, librdmacm tells devices apart by their GUIDs. */
EXPORT int ibv_get_device_index(struct ibv_device *device)
{
	return device == embedded ? -1 : LOADER_REAL(ibv_get_device_index)(device);
}

EXPORT struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	struct hwcnt_session *session = embedded_find_session(context);

	return session ? embedded_create_channel(session) :
			 LOADER_REAL(ibv_create_comp_channel)(context);
}

EXPORT int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	struct hwcnt_session *session = embedded_find_session(channel->context);

	return session ? embedded_destroy_channel(session, channel) :
			 LOADER_REAL(ibv_destroy_comp_channel)(channel);
}
