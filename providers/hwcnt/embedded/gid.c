// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Stands in for the queries of the port's GIDs and its one P_Key, which go to the kernel. */
#include <string.h>

#include "embedded.h"

#define DEFAULT_PKEY 0xffff
/* In every network namespace. */
#define LOOPBACK_INDEX 1

/* Private to libibverbs, but its own tools and pyverbs call it. 0 is RoCE v1 or InfiniBand. */
int ibv_query_gid_type(struct ibv_context *context, uint8_t port_num, unsigned int index,
		       int *type);

static int fail(int error)
{
	errno = error;
	return -1;
}

static int query_entry(uint32_t port, uint32_t index, struct ibv_gid_entry *entry)
{
	const struct run *run = run_get();
	union hwcnt_address gid;

	if (!run)
		return EIO;
	if (port != HWCNT_PORT || !run_get_gid(run, index, &gid))
		return EINVAL;
	*entry = (struct ibv_gid_entry){
		.gid_index = index,
		.port_num = HWCNT_PORT,
		.gid_type = index ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1,
		.ndev_ifindex = embedded_interface() ?: LOOPBACK_INDEX,
	};
	memcpy(&entry->gid, &gid, sizeof(gid));
	return 0;
}

EXPORT int ibv_query_gid(struct ibv_context *context, uint8_t port_num, int index,
			 union ibv_gid *gid)
{
	struct ibv_gid_entry entry;
	int error;

	if (!embedded_is_ours(context->device))
		return LOADER_REAL(ibv_query_gid)(context, port_num, index, gid);
	error = query_entry(port_num, index, &entry);
	if (error)
		return fail(error);
	*gid = entry.gid;
	return 0;
}

EXPORT int ibv_query_gid_type(struct ibv_context *context, uint8_t port_num, unsigned int index,
			      int *type)
{
	struct ibv_gid_entry entry;
	int error;

	if (!embedded_is_ours(context->device))
		return LOADER_REAL(ibv_query_gid_type)(context, port_num, index, type);
	error = query_entry(port_num, index, &entry);
	if (error)
		return fail(error);
	*type = entry.gid_type == IBV_GID_TYPE_ROCE_V2;
	return 0;
}

EXPORT int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port_num, uint32_t gid_index,
			     struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size)
{
	if (!embedded_is_ours(context->device))
		return LOADER_REAL(_ibv_query_gid_ex)(context, port_num, gid_index, entry, flags,
						      entry_size);
	if (flags || entry_size < sizeof(*entry))
		return EINVAL;
	memset(entry, 0, entry_size);
	return query_entry(port_num, gid_index, entry);
}

EXPORT ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
				    size_t max_entries, uint32_t flags, size_t entry_size)
{
	const struct run *run = run_get();
	u32 count = run ? run_count_gids(run) : 1;
	int error;

	if (!embedded_is_ours(context->device))
		return LOADER_REAL(_ibv_query_gid_table)(context, entries, max_entries, flags,
							 entry_size);
	error = max_entries < count ? EINVAL : 0;
	for (u32 i = 0; i < count && !error; i++)
		error = _ibv_query_gid_ex(context, HWCNT_PORT, i,
					  (void *)((char *)entries + i * entry_size), flags,
					  entry_size);
	return error ? -error : (ssize_t)count;
}

EXPORT int ibv_query_pkey(struct ibv_context *context, uint8_t port_num, int index, __be16 *pkey)
{
	if (!embedded_is_ours(context->device))
		return LOADER_REAL(ibv_query_pkey)(context, port_num, index, pkey);
	*pkey = DEFAULT_PKEY;
	return port_num != HWCNT_PORT || index ? fail(EINVAL) : 0;
}

EXPORT int ibv_get_pkey_index(struct ibv_context *context, uint8_t port_num, __be16 pkey)
{
	if (!embedded_is_ours(context->device))
		return LOADER_REAL(ibv_get_pkey_index)(context, port_num, pkey);
	return port_num != HWCNT_PORT || pkey != DEFAULT_PKEY ? fail(ENOENT) : 0;
}
