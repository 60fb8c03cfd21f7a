// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The private layouts of libibverbs that are known, and how to tell which a library has. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "private_abi.h"

#define PUBLIC_PREFIX "IBVERBS_1."
#define PRIVATE_PREFIX "IBVERBS_PRIVATE_"

static const struct abi_layout layouts[] = {
	{ { 34, 14 }, .context_offset = 320, .column = 0 }, /* rdma-core 36 to 56 */
	{ { 57, 14 }, .context_offset = 320, .column = 0 }, /* 57 and 58 */
	{ { 59, 15 }, .context_offset = 344, .column = 1 }, /* 59 to 61 */
	{ { 59, 16 }, .context_offset = 352, .column = 2 }, /* 62 and 63 */
	{ { 64, 17 }, .context_offset = 368, .column = 3 },
	{ { 65, 18 }, .context_offset = 368, .column = 4 },
};

/* clang-format off */
static const uint8_t slots[ABI_OPS][5] = {
	[ABI_ALLOC_PD] = { 5, 6, 6, 7, 7 },
	[ABI_ARM_CQ] = { 69, 72, 74, 76, 84 },
	[ABI_ATTACH_MCAST] = { 9, 10, 10, 11, 11 },
	[ABI_ATTACH_POINT] = { 8, 9, 9, 10, 10 },
	[ABI_CREATE_COUNTERS] = { 14, 15, 15, 16, 17 },
	[ABI_CREATE_CQ] = { 15, 16, 16, 17, 18 },
	[ABI_CREATE_CQ_EX] = { 16, 17, 17, 18, 19 },
	[ABI_CREATE_FLOW] = { 17, 18, 18, 19, 20 },
	[ABI_CREATE_QP] = { 19, 20, 20, 21, 22 },
	[ABI_CREATE_QP_EX] = { 20, 21, 21, 22, 23 },
	[ABI_DEALLOC_PD] = { 26, 28, 28, 29, 30 },
	[ABI_DEREG_MR] = { 28, 30, 30, 31, 32 },
	[ABI_DESTROY_COUNTERS] = { 30, 32, 32, 33, 35 },
	[ABI_DESTROY_CQ] = { 31, 33, 33, 34, 36 },
	[ABI_DESTROY_FLOW] = { 32, 34, 34, 35, 37 },
	[ABI_DESTROY_QP] = { 34, 36, 36, 37, 39 },
	[ABI_DETACH_MCAST] = { 38, 40, 40, 41, 43 },
	[ABI_FREE_CONTEXT] = { 39, 41, 42, 44, 46 },
	[ABI_MODIFY_QP] = { 47, 49, 50, 52, 56 },
	[ABI_POLL_CQ] = { 53, 55, 56, 58, 62 },
	[ABI_POST_RECV] = { 54, 56, 57, 59, 63 },
	[ABI_POST_SEND] = { 55, 57, 58, 60, 64 },
	[ABI_QUERY_CLOCK] = { 63, 65, 67, 69, 75 },
	[ABI_QUERY_DEVICE] = { 58, 60, 61, 63, 69 },
	[ABI_QUERY_PORT] = { 60, 62, 63, 65, 71 },
	[ABI_QUERY_QP] = { 61, 63, 65, 67, 73 },
	[ABI_READ_COUNTERS] = { 65, 67, 69, 71, 78 },
	[ABI_REG_MR] = { 68, 70, 72, 74, 82 },
};
/* clang-format on */

unsigned int abi_slot(const struct abi_layout *layout, enum abi_op op)
{
	return slots[op][layout->column];
}

/* The loader relocates some of these entries, and which depends on the architecture. */
static const char *dynamic_entry(const struct link_map *map, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return (char *)entry->d_un.d_ptr +
			       (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0);
	return NULL;
}

static void raise_to(unsigned int *number, const char *version, const char *prefix)
{
	unsigned long found = strncmp(version, prefix, strlen(prefix)) ?
				      0 :
				      strtoul(version + strlen(prefix), NULL, 10);

	if (found > *number)
		*number = found;
}

struct abi_versions abi_read_versions(void *library)
{
	struct abi_versions versions = {};
	const char *names, *next;
	struct link_map *map;

	if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&map))
		return versions;
	names = dynamic_entry(map, DT_STRTAB);
	for (next = dynamic_entry(map, DT_VERDEF); next && names;) {
		const ElfW(Verdef) *version = (const void *)next;
		const ElfW(Verdaux) *name = (const void *)(next + version->vd_aux);

		raise_to(&versions.private_number, names + name->vda_name, PRIVATE_PREFIX);
		raise_to(&versions.public_minor, names + name->vda_name, PUBLIC_PREFIX);
		next = version->vd_next ? next + version->vd_next : NULL;
	}
	return versions;
}

const struct abi_layout *abi_find_layout(struct abi_versions versions)
{
	for (size_t i = 0; i < sizeof(layouts) / sizeof(*layouts); i++)
		if (!memcmp(&layouts[i].versions, &versions, sizeof(versions)))
			return &layouts[i];
	return NULL;
}
