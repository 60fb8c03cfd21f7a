// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The private layouts of libibverbs that are known, and how to tell which a library has. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"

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
#define NONE ABI_NO_SLOT
#define SLOTS(op, ...) { offsetof(struct abi_ops, op), { __VA_ARGS__ } }

static const struct op_slots {
	size_t offset;
	uint8_t slots[5]; /* by a layout's column */
} op_slots[] = {
	SLOTS(alloc_parent_domain, 4, 5, 5, 6, 6),
	SLOTS(alloc_pd, 5, 6, 6, 7, 7),
	SLOTS(alloc_td, 6, 7, 7, 8, 8),
	SLOTS(arm_cq, 69, 72, 74, 76, 84),
	SLOTS(async_event, 7, 8, 8, 9, 9),
	SLOTS(attach_comp_cntr, NONE, NONE, NONE, NONE, 67),
	SLOTS(attach_mcast, 9, 10, 10, 11, 11),
	SLOTS(attach_point, 8, 9, 9, 10, 10),
	SLOTS(cq_event, 12, 13, 13, 14, 14),
	SLOTS(create_ah, 13, 14, 14, 15, 15),
	SLOTS(create_comp_cntr, NONE, NONE, NONE, NONE, 16),
	SLOTS(create_counters, 14, 15, 15, 16, 17),
	SLOTS(create_cq, 15, 16, 16, 17, 18),
	SLOTS(create_cq_ex, 16, 17, 17, 18, 19),
	SLOTS(create_flow, 17, 18, 18, 19, 20),
	SLOTS(create_qp, 19, 20, 20, 21, 22),
	SLOTS(create_qp_ex, 20, 21, 21, 22, 23),
	SLOTS(create_rwq_ind_table, 21, 22, 22, 23, 24),
	SLOTS(create_srq, 22, 23, 23, 24, 25),
	SLOTS(create_wq, 24, 25, 25, 26, 27),
	SLOTS(dealloc_pd, 26, 28, 28, 29, 30),
	SLOTS(dealloc_td, 27, 29, 29, 30, 31),
	SLOTS(dereg_mr, 28, 30, 30, 31, 32),
	SLOTS(destroy_ah, 29, 31, 31, 32, 33),
	SLOTS(destroy_comp_cntr, NONE, NONE, NONE, NONE, 34),
	SLOTS(destroy_counters, 30, 32, 32, 33, 35),
	SLOTS(destroy_cq, 31, 33, 33, 34, 36),
	SLOTS(destroy_flow, 32, 34, 34, 35, 37),
	SLOTS(destroy_qp, 34, 36, 36, 37, 39),
	SLOTS(destroy_rwq_ind_table, 35, 37, 37, 38, 40),
	SLOTS(destroy_srq, 36, 38, 38, 39, 41),
	SLOTS(destroy_wq, 37, 39, 39, 40, 42),
	SLOTS(detach_mcast, 38, 40, 40, 41, 43),
	SLOTS(free_context, 39, 41, 42, 44, 46),
	SLOTS(inc_comp_cntr, NONE, NONE, NONE, NONE, 52),
	SLOTS(inc_err_comp_cntr, NONE, NONE, NONE, NONE, 53),
	SLOTS(modify_qp, 47, 49, 50, 52, 56),
	SLOTS(modify_rate_limit, 48, 50, 51, 53, 57),
	SLOTS(modify_srq, 49, 51, 52, 54, 58),
	SLOTS(modify_wq, 50, 52, 53, 55, 59),
	SLOTS(poll_cq, 53, 55, 56, 58, 62),
	SLOTS(post_recv, 54, 56, 57, 59, 63),
	SLOTS(post_send, 55, 57, 58, 60, 64),
	SLOTS(post_srq_recv, 57, 59, 60, 62, 66),
	SLOTS(query_clock, 63, 65, 67, 69, 75),
	SLOTS(query_comp_cntr_caps, NONE, NONE, NONE, NONE, 68),
	SLOTS(query_device, 58, 60, 61, 63, 69),
	SLOTS(query_port, 60, 62, 63, 65, 71),
	SLOTS(query_qp, 61, 63, 65, 67, 73),
	SLOTS(query_srq, 64, 66, 68, 70, 76),
	SLOTS(read_comp_cntr, NONE, NONE, NONE, NONE, 77),
	SLOTS(read_counters, 65, 67, 69, 71, 78),
	SLOTS(read_err_comp_cntr, NONE, NONE, NONE, NONE, 79),
	SLOTS(reg_dmabuf_mr, 67, 69, 71, 73, 81),
	SLOTS(reg_mr, 68, 70, 72, 74, 82),
	SLOTS(reg_mr_ex, NONE, 71, 73, 75, 83),
	SLOTS(rereg_mr, 70, 73, 75, 77, 85),
	SLOTS(resize_cq, 71, 74, 76, 78, 86),
	SLOTS(set_comp_cntr, NONE, NONE, NONE, NONE, 87),
	SLOTS(set_err_comp_cntr, NONE, NONE, NONE, NONE, 89),
};
/* clang-format on */

#define OPS (sizeof(op_slots) / sizeof(*op_slots))

_Static_assert(OPS * sizeof(void *) == sizeof(struct abi_ops), "a row for each op");

unsigned int abi_slot_of(const struct abi_layout *layout, size_t op)
{
	for (const struct op_slots *row = op_slots; row < op_slots + OPS; row++)
		if (row->offset == op)
			return row->slots[layout->column];
	return ABI_NO_SLOT;
}

void abi_arrange_ops(const struct abi_layout *layout, const struct abi_ops *ops,
		     void *slots[ABI_MAX_SLOTS])
{
	for (const struct op_slots *op = op_slots; op < op_slots + OPS; op++)
		if (op->slots[layout->column] != ABI_NO_SLOT)
			memcpy(&slots[op->slots[layout->column]], (const char *)ops + op->offset,
			       sizeof(*slots));
}

/* The library's flags follow struct ibv_qp_ex, which has this many calls after wr_abort. */
#define QP_FLAGS_OFFSET(later_calls) \
	(offsetof(struct ibv_qp_ex, wr_abort) + (1 + (later_calls)) * sizeof(void *))

_Static_assert(QP_FLAGS_OFFSET(2) + sizeof(uint32_t) <= ABI_QP_SIZE, "the flags are in a QP");

/*
 * rdma-core 44 and 45 each added a call before the flags, with no new symbol version, so all three
 * places are set. A wrong one is wr_atomic_write, wr_flush or an XRC domain, and no QP here uses
 * them.
 */
void abi_mark_extended(struct ibv_qp_ex *qp)
{
	const uint32_t extended = 1 << 1;

	for (size_t later_calls = 0; later_calls <= 2; later_calls++)
		memcpy((char *)qp + QP_FLAGS_OFFSET(later_calls), &extended, sizeof(extended));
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

struct hwcnt_verbs_release hwcnt_verbs_read_release(void *library)
{
	struct hwcnt_verbs_release release = {};
	const char *names, *next;
	struct link_map *map;

	if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&map))
		return release;
	names = dynamic_entry(map, DT_STRTAB);
	for (next = dynamic_entry(map, DT_VERDEF); next && names;) {
		const ElfW(Verdef) *version = (const void *)next;
		const ElfW(Verdaux) *name = (const void *)(next + version->vd_aux);

		raise_to(&release.private_number, names + name->vda_name, PRIVATE_PREFIX);
		raise_to(&release.public_minor, names + name->vda_name, PUBLIC_PREFIX);
		next = version->vd_next ? next + version->vd_next : NULL;
	}
	return release;
}

const struct abi_layout *abi_find_layout(struct hwcnt_verbs_release release)
{
	for (size_t i = 0; i < sizeof(layouts) / sizeof(*layouts); i++)
		if (!memcmp(&layouts[i].release, &release, sizeof(release)))
			return &layouts[i];
	return NULL;
}

bool hwcnt_verbs_release_is_known(struct hwcnt_verbs_release release)
{
	return abi_find_layout(release);
}
