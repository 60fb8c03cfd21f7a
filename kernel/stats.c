// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's counters as hw_counters, in sysfs and over netlink. */
#include "driver.h"

/* The core wants the optional ones last. A descriptor's priv points into hwcnt_counter_info. */
static struct rdma_stat_desc hwcnt_descs[HWCNT_COUNTERS] __ro_after_init;
static int hwcnt_desc_count __ro_after_init;

static void __init hwcnt_add_descs(enum hwcnt_counter_kind kind, unsigned int flags)
{
	int i;

	for (i = 0; i < HWCNT_COUNTERS; i++) {
		const struct hwcnt_counter_info *info = &hwcnt_counter_info[i];

		if (info->kind == kind)
			hwcnt_descs[hwcnt_desc_count++] = (struct rdma_stat_desc){
				.name = info->name, .flags = flags, .priv = info
			};
	}
}

void __init hwcnt_stats_init(void)
{
	hwcnt_add_descs(HWCNT_ALWAYS, 0);
	hwcnt_add_descs(HWCNT_OPTIONAL, IB_STAT_FLAG_OPTIONAL);
}

static enum hwcnt_counter hwcnt_counter_at(int index)
{
	return (const struct hwcnt_counter_info *)hwcnt_descs[index].priv - hwcnt_counter_info;
}

static struct rdma_hw_stats *hwcnt_alloc_port_stats(struct ib_device *ibdev, u32 port)
{
	struct rdma_hw_stats *stats;
	int i;

	stats = rdma_alloc_hw_stats_struct(hwcnt_descs, hwcnt_desc_count,
					   RDMA_HW_STATS_DEFAULT_LIFESPAN);
	for (i = 0; stats && i < hwcnt_desc_count; i++)
		if (hwcnt_descs[i].flags & IB_STAT_FLAG_OPTIONAL)
			set_bit(i, stats->is_disabled);
	return stats;
}

static int hwcnt_get_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port,
			   int index)
{
	struct hwcnt_cmd_counters cmd = { .port = port };
	const struct hwcnt_fw_caller host = {};
	int i, err;

	err = hwcnt_fw_call(to_hwcnt_device(ibdev)->fw, &host, HWCNT_OP_QUERY_COUNTER, &cmd,
			    sizeof(cmd));
	if (err)
		return err;
	for (i = 0; i < hwcnt_desc_count; i++)
		stats->value[i] = cmd.values[hwcnt_counter_at(i)];
	return hwcnt_desc_count;
}

static int hwcnt_modify_stat(struct ib_device *ibdev, u32 port, unsigned int index, bool enable)
{
	if (port != HWCNT_PORT || index >= hwcnt_desc_count)
		return -EINVAL;
	return hwcnt_fw_switch_counter(to_hwcnt_device(ibdev)->fw, hwcnt_counter_at(index), enable);
}

const struct ib_device_ops hwcnt_stats_ops = {
	.alloc_hw_port_stats = hwcnt_alloc_port_stats,
	.get_hw_stats = hwcnt_get_stats,
	.modify_hw_stat = hwcnt_modify_stat,
};
