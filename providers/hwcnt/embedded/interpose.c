// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the libibverbs calls that would go to the kernel without asking a provider. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "embedded.h"

#define EXPORT __attribute__((visibility("default")))
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static struct ibv_device *_Atomic embedded;

EXPORT struct ibv_device **ibv_get_device_list(int *num_devices)
{
	struct ibv_device **others, **list;
	struct ibv_device *device;
	int count = 0;

	/* This fails on a host with no RDMA support, which is no reason to hide our device. */
	others = NEXT(ibv_get_device_list)(&count);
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
		return NEXT(ibv_get_device_guid)(device);
	memcpy(&guid, embedded_guid, sizeof(guid));
	return guid;
}

EXPORT int ibv_get_device_index(struct ibv_device *device)
{
	return device == embedded ? -1 : NEXT(ibv_get_device_index)(device);
}

EXPORT int ibv_query_gid(struct ibv_context *context, uint8_t port_num, int index,
			 union ibv_gid *gid)
{
	if (context->device != embedded)
		return NEXT(ibv_query_gid)(context, port_num, index, gid);
	errno = EINVAL;
	return -1;
}

EXPORT int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port_num, uint32_t gid_index,
			     struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size)
{
	if (context->device == embedded)
		return EINVAL;
	return NEXT(_ibv_query_gid_ex)(context, port_num, gid_index, entry, flags, entry_size);
}

EXPORT ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
				    size_t max_entries, uint32_t flags, size_t entry_size)
{
	if (context->device == embedded)
		return 0;
	return NEXT(_ibv_query_gid_table)(context, entries, max_entries, flags, entry_size);
}

EXPORT struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	if (context->device == embedded)
		return embedded_create_channel(context);
	return NEXT(ibv_create_comp_channel)(context);
}

EXPORT int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	if (channel->context->device == embedded)
		return embedded_destroy_channel(channel);
	return NEXT(ibv_destroy_comp_channel)(channel);
}
