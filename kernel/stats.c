// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's counters as hw_counters, and the sets of "rdma statistic qp". */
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
		if (hwcnt_descs[i].flags & IB_STAT_FLAG_OPTIONAL &&
		    !test_bit(i, to_hwcnt_device(ibdev)->switched_on))
			set_bit(i, stats->is_disabled);
	return stats;
}

static int hwcnt_query_counters(struct hwcnt_device *dev, struct hwcnt_cmd_counters *cmd)
{
	const struct hwcnt_fw_caller host = {};

	return hwcnt_fw_call(dev->fw, &host, HWCNT_OP_QUERY_COUNTER, cmd, sizeof(*cmd));
}

static int hwcnt_get_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port,
			   int index)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);
	struct hwcnt_cmd_counters cmd = { .port = port };
	int i, err = hwcnt_query_counters(dev, &cmd);

	if (err)
		return err;
	/* The core adds what the sets of this registration hold, and have held. */
	for (i = 0; i < HWCNT_QUEUE_COUNTS; i++)
		cmd.values[hwcnt_queue_counters[i]] =
			hwcnt_fw_unbound_count(dev->fw, i) + dev->earlier_sets[i];
	for (i = 0; i < hwcnt_desc_count; i++)
		stats->value[i] = cmd.values[hwcnt_counter_at(i)];
	return hwcnt_desc_count;
}

/* Between two registrations, when no QP exists. The core has forgotten the sets of the first. */
int hwcnt_stats_carry_over(struct hwcnt_device *dev)
{
	struct hwcnt_cmd_counters cmd = { .port = HWCNT_PORT };
	int i, err = hwcnt_query_counters(dev, &cmd);

	for (i = 0; !err && i < HWCNT_QUEUE_COUNTS; i++)
		dev->earlier_sets[i] =
			cmd.values[hwcnt_queue_counters[i]] - hwcnt_fw_unbound_count(dev->fw, i);
	return err;
}

static int hwcnt_modify_stat(struct ib_device *ibdev, u32 port, unsigned int index, bool enable)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);
	int err;

	if (port != HWCNT_PORT || index >= hwcnt_desc_count)
		return -EINVAL;
	err = hwcnt_fw_switch_counter(dev->fw, hwcnt_counter_at(index), enable);
	if (!err)
		assign_bit(index, dev->switched_on, enable);
	return err;
}

/* Returns the enum hwcnt_queue_count at @index, or HWCNT_QUEUE_COUNTS. */
static int hwcnt_queue_count_at(int index)
{
	int kind = 0;

	while (kind < HWCNT_QUEUE_COUNTS && hwcnt_queue_counters[kind] != hwcnt_counter_at(index))
		kind++;
	return kind;
}

/* The core indexes a set as it does the port, so those that no QP has are there, and hidden. */
static struct rdma_hw_stats *hwcnt_alloc_set_stats(struct rdma_counter *counter)
{
	struct rdma_hw_stats *stats = hwcnt_alloc_port_stats(counter->device, counter->port);
	int i;

	for (i = 0; stats && i < hwcnt_desc_count; i++)
		if (hwcnt_queue_count_at(i) == HWCNT_QUEUE_COUNTS)
			set_bit(i, stats->is_disabled);
	return stats;
}

static struct xarray *hwcnt_sets_of(const struct rdma_counter *counter)
{
	return &to_hwcnt_device(counter->device)->queue_sets;
}

static void __maybe_unused hwcnt_init_set(struct rdma_counter *counter)
{
}

static int hwcnt_create_set(struct rdma_counter *counter)
{
	struct hwcnt_queue_set *set = kmalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);
	int err;

	if (!set)
		return -ENOMEM;
	hwcnt_fw_queue_set_init(set);
	err = xa_alloc(hwcnt_sets_of(counter), &counter->id, set, xa_limit_31b, GFP_KERNEL);
	if (err)
		kfree(set);
	return err;
}

static int hwcnt_bind_qp(struct rdma_counter *counter, struct ib_qp *ibqp HWCNT_AND_PORT)
{
	struct hwcnt_fw_queue *queue = to_hwcnt_qp(ibqp)->queue;
	int err;

	if (!queue)
		return -EOPNOTSUPP;
	err = counter->id ? 0 : hwcnt_create_set(counter);
	if (err)
		return err;
	hwcnt_fw_queue_bind(queue, xa_load(hwcnt_sets_of(counter), counter->id));
	ibqp->counter = counter;
	return 0;
}

static int hwcnt_unbind_qp(struct ib_qp *ibqp HWCNT_AND_PORT)
{
	hwcnt_fw_queue_bind(to_hwcnt_qp(ibqp)->queue, NULL);
	ibqp->counter = NULL;
	return 0;
}

static int hwcnt_update_set_stats(struct rdma_counter *counter)
{
	const struct hwcnt_queue_set *set = xa_load(hwcnt_sets_of(counter), counter->id);
	int i;

	for (i = 0; i < hwcnt_desc_count; i++)
		if (hwcnt_queue_count_at(i) < HWCNT_QUEUE_COUNTS)
			counter->stats->value[i] = READ_ONCE(set->values[hwcnt_queue_count_at(i)]);
	return 0;
}

static int hwcnt_free_set(struct rdma_counter *counter)
{
	kfree(xa_erase(hwcnt_sets_of(counter), counter->id));
	return 0;
}

/* clang-format off */
const struct ib_device_ops hwcnt_stats_ops = {
	.alloc_hw_port_stats = hwcnt_alloc_port_stats,
	.counter_alloc_stats = hwcnt_alloc_set_stats,
	.counter_bind_qp = hwcnt_bind_qp,
	.counter_dealloc = hwcnt_free_set,
	.counter_unbind_qp = hwcnt_unbind_qp,
	.counter_update_stats = hwcnt_update_set_stats,
	.get_hw_stats = hwcnt_get_stats,
	.modify_hw_stat = hwcnt_modify_stat,

	HWCNT_COUNTER_INIT(hwcnt_init_set)
	HWCNT_COUNTER_SIZE
};
/* clang-format on */
