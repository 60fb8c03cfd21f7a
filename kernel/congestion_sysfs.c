// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Congestion control's files, in the port's directory. docs/congestion.md describes them. */
#include <linux/rtnetlink.h>
#include <rdma/ib_sysfs.h>

#include "driver.h"

struct hwcnt_cc_attribute {
	struct ib_port_attribute attribute;
	u32 number;
};

static u32 hwcnt_attribute_number(struct ib_port_attribute *attribute)
{
	return container_of(attribute, struct hwcnt_cc_attribute, attribute)->number;
}

static int hwcnt_query(struct ib_device *ibdev, u16 opcode, void *payload, size_t size)
{
	const struct hwcnt_fw_caller host = {};

	return hwcnt_fw_call(to_hwcnt_device(ibdev)->fw, &host, opcode, payload, size);
}

static int hwcnt_administer(struct hwcnt_device *dev, u16 opcode, void *payload, size_t size)
{
	struct hwcnt_fw_caller caller = {};
	int err = -ENODEV;

	/* The core lets go of the interface before it removes these files. */
	rtnl_lock();
	if (!list_empty(&dev->attached)) {
		caller.privileges = hwcnt_caller_privileges(dev, HWCNT_PRIV_ADMIN);
		err = hwcnt_fw_call(dev->fw, &caller, opcode, payload, size);
	}
	rtnl_unlock();
	return err;
}

static ssize_t hwcnt_show_parameter(struct ib_device *ibdev, u32 port,
				    struct ib_port_attribute *attribute, char *text)
{
	u32 number = hwcnt_attribute_number(attribute);
	struct hwcnt_cmd_cc_parameters cmd = { .select = BIT_ULL(number) };
	int err = hwcnt_query(ibdev, HWCNT_OP_QUERY_CC, &cmd, sizeof(cmd));

	return err ? err : sysfs_emit(text, "%u\n", cmd.values[number]);
}

static ssize_t hwcnt_store_parameter(struct ib_device *ibdev, u32 port,
				     struct ib_port_attribute *attribute, const char *text,
				     size_t size)
{
	u32 number = hwcnt_attribute_number(attribute);
	struct hwcnt_cmd_cc_parameters cmd = { .select = BIT_ULL(number) };
	int err = kstrtou32(text, 0, &cmd.values[number]);

	if (!err)
		err = hwcnt_administer(to_hwcnt_device(ibdev), HWCNT_OP_MODIFY_CC, &cmd,
				       sizeof(cmd));
	return err ? err : size;
}

static ssize_t hwcnt_show_statistic(struct ib_device *ibdev, u32 port,
				    struct ib_port_attribute *attribute, char *text)
{
	struct hwcnt_cmd_cc_statistics cmd = {};
	int err = hwcnt_query(ibdev, HWCNT_OP_QUERY_CC_STATISTICS, &cmd, sizeof(cmd));

	return err ? err :
		     sysfs_emit(text, "%llu\n", cmd.values[hwcnt_attribute_number(attribute)]);
}

static ssize_t hwcnt_show_cleared(struct ib_device *ibdev, u32 port,
				  struct ib_port_attribute *attribute, char *text)
{
	const u64 *values = to_hwcnt_device(ibdev)->cleared_statistics;

	return sysfs_emit(text, "%llu\n", READ_ONCE(values[hwcnt_attribute_number(attribute)]));
}

static ssize_t clear_store(struct ib_device *ibdev, u32 port, struct ib_port_attribute *attribute,
			   const char *text, size_t size)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);
	struct hwcnt_cmd_cc_statistics cmd = {};
	int i, err;

	if (!sysfs_streq(text, "1"))
		return -EINVAL;
	err = hwcnt_administer(dev, HWCNT_OP_CLEAR_CC_STATISTICS, &cmd, sizeof(cmd));
	if (err)
		return err;
	for (i = 0; i < HWCNT_CC_STATISTIC_COUNT; i++)
		WRITE_ONCE(dev->cleared_statistics[i], cmd.values[i]);
	return size;
}
static IB_PORT_ATTR_WO(clear);

static ssize_t own_mac_id_show(struct ib_device *ibdev, u32 port,
			       struct ib_port_attribute *attribute, char *text)
{
	struct hwcnt_cmd_func_info info = {};
	int err = hwcnt_query(ibdev, HWCNT_OP_QUERY_FUNC_INFO, &info, sizeof(info));

	return err ? err : sysfs_emit(text, "%u\n", info.own_mac_id);
}
static IB_PORT_ATTR_RO(own_mac_id);

static ssize_t cc_flows_read(struct file *file, struct kobject *kobject,
			     hwcnt_bin_attribute *attribute, char *buffer, loff_t offset,
			     size_t size)
{
	struct hwcnt_cmd_cc_flows *cmd = kzalloc(sizeof(*cmd), GFP_KERNEL);
	size_t skipped = offset % sizeof(cmd->slots);
	u32 port;
	int err;

	if (!cmd)
		return -ENOMEM;
	cmd->first = (offset - skipped) / sizeof(cmd->slots[0]);
	size = min(size, sizeof(cmd->slots) - skipped);
	err = hwcnt_query(ib_port_sysfs_get_ibdev_kobj(kobject, &port), HWCNT_OP_QUERY_CC_FLOWS,
			  cmd, sizeof(*cmd));
	if (!err)
		memcpy(buffer, (char *)cmd->slots + skipped, size);
	kfree(cmd);
	return err ? err : size;
}
static BIN_ATTR_RO(cc_flows, HWCNT_CC_FLOW_SLOTS * sizeof(struct hwcnt_cc_slot));

#define HWCNT_CC_FILE(name, mode, show, store)                                               \
	(&(&(struct hwcnt_cc_attribute){ __ATTR(name, mode, show, store), HWCNT_CC_##name }) \
		  ->attribute.attr),
#define HWCNT_PARAMETER_FILE(name, ...) \
	HWCNT_CC_FILE(name, 0644, hwcnt_show_parameter, hwcnt_store_parameter)
#define HWCNT_STATISTIC_FILE(name, ...) HWCNT_CC_FILE(name, 0444, hwcnt_show_statistic, NULL)
#define HWCNT_CLEARED_FILE(name, ...) HWCNT_CC_FILE(name, 0444, hwcnt_show_cleared, NULL)

static struct attribute *hwcnt_parameter_files[] = { HWCNT_CC_PARAMETERS(HWCNT_PARAMETER_FILE)
							     NULL };
static struct attribute *hwcnt_statistic_files[] = { &ib_port_attr_clear.attr,
						     HWCNT_CC_STATISTICS(HWCNT_STATISTIC_FILE)
							     NULL };
static struct attribute *hwcnt_cleared_files[] = { HWCNT_CC_STATISTICS(HWCNT_CLEARED_FILE) NULL };
static struct attribute *hwcnt_port_files[] = { &ib_port_attr_own_mac_id.attr, NULL };
static hwcnt_bin_attribute *hwcnt_port_tables[] = { &bin_attr_cc_flows, NULL };

const struct attribute_group hwcnt_cc_group = {
	.attrs = hwcnt_port_files,
	.bin_attrs = hwcnt_port_tables,
};

const struct attribute_group hwcnt_cc_params_group = {
	.name = "cc_params",
	.attrs = hwcnt_parameter_files,
};

const struct attribute_group hwcnt_cc_stats_group = {
	.name = "cc_stats",
	.attrs = hwcnt_statistic_files,
};

const struct attribute_group hwcnt_cc_cleared_group = {
	.name = "cc_stats_cleared",
	.attrs = hwcnt_cleared_files,
};
