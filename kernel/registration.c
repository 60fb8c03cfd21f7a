// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A device's registration with the RDMA core, and what it says of itself there. */
#include <linux/module.h>

#include "driver.h"

static int hwcnt_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			      struct ib_udata *udata)
{
	const struct hwcnt_fw_caller host = {};
	struct hwcnt_cmd_hw_ver version = {};
	int err;

	if (udata && (udata->inlen || udata->outlen))
		return -EINVAL;

	err = hwcnt_fw_call(to_hwcnt_device(ibdev)->fw, &host, HWCNT_OP_QUERY_HW_VER, &version,
			    sizeof(version));
	if (err)
		return err;

	attr->fw_ver = (u64)version.major << 32 | (u64)version.minor << 16 | version.patch;
	attr->hw_ver = version.revision;
	attr->sys_image_guid = ibdev->node_guid;
	attr->device_cap_flags = IB_DEVICE_MANAGED_FLOW_STEERING;
	attr->kernel_cap_flags = IBK_ALLOW_USER_UNREG | IBK_LOCAL_DMA_LKEY;
	attr->vendor_id = HWCNT_VENDOR_ID;
	attr->max_pkeys = 1;
	attr->max_pd = HWCNT_MAX_PD;
	attr->max_cq = HWCNT_MAX_CQ;
	attr->max_cqe = HWCNT_MAX_CQE;
	attr->max_qp = HWCNT_MAX_QP;
	attr->max_qp_wr = HWCNT_MAX_QP_WR;
	attr->max_send_sge = HWCNT_MAX_SGE;
	attr->max_recv_sge = HWCNT_MAX_SGE;
	return 0;
}

static void hwcnt_get_dev_fw_str(struct ib_device *ibdev, char *text)
{
	u64 version = ibdev->attrs.fw_ver;

	snprintf(text, IB_FW_VERSION_NAME_MAX, "%u.%u.%u", (u16)(version >> 32),
		 (u16)(version >> 16), (u16)version);
}

/* Runs at registration, and after the RDMA device has changed its namespace. */
static int hwcnt_enable_driver(struct ib_device *ibdev)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);

	spin_lock(&dev->link_lock);
	if (dev->netdev_gone)
		ib_unregister_device_queued(ibdev);
	spin_unlock(&dev->link_lock);
	hwcnt_gids_catch_up(dev);
	return 0;
}

/* The last step of every removal, and of a failed hwcnt_register(). No context is left. */
static void hwcnt_dealloc_driver(struct ib_device *ibdev)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);

	to_hwcnt_registration(ibdev)->remover = current;
	spin_lock(&dev->link_lock);
	if (dev->registration == to_hwcnt_registration(ibdev))
		dev->registration = NULL;
	spin_unlock(&dev->link_lock);
	hwcnt_device_put(dev);
}

static const struct ib_device_ops hwcnt_device_ops = {
	.owner = THIS_MODULE,
	.driver_id = HWCNT_DRIVER_ID,
	.uverbs_abi_ver = HWCNT_ABI_VERSION,

	.dealloc_driver = hwcnt_dealloc_driver,
	.enable_driver = hwcnt_enable_driver,
	.get_dev_fw_str = hwcnt_get_dev_fw_str,
	.query_device = hwcnt_query_device,
};

static void hwcnt_describe(struct ib_device *ibdev)
{
	ibdev->node_guid = to_hwcnt_device(ibdev)->guid;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->phys_port_cnt = 1;
	/* Programs expect one for each CPU. With no interrupts behind them, all are alike. */
	ibdev->num_comp_vectors = max(num_possible_cpus(), 2U);
	ibdev->uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);
	ibdev->driver_def = hwcnt_uapi;
	strscpy(ibdev->node_desc, "hwcnt", sizeof(ibdev->node_desc));
	ib_set_device_ops(ibdev, &hwcnt_device_ops);
	ib_set_device_ops(ibdev, &hwcnt_port_ops);
	ib_set_device_ops(ibdev, &hwcnt_gid_ops);
	ib_set_device_ops(ibdev, &hwcnt_context_ops);
	ib_set_device_ops(ibdev, &hwcnt_object_ops);
	ib_set_device_ops(ibdev, &hwcnt_qp_ops);
	ib_set_device_ops(ibdev, &hwcnt_loopback_ops);
	ib_set_device_ops(ibdev, &hwcnt_mad_ops);
	ib_set_device_ops(ibdev, &hwcnt_stats_ops);
	ib_set_device_ops(ibdev, &hwcnt_sysfs_ops);
}

int hwcnt_register(struct hwcnt_device *dev, const char *name)
{
	struct hwcnt_registration *registration = ib_alloc_device(hwcnt_registration, ibdev);
	int err;

	if (!registration)
		return -ENOMEM;
	kref_get(&dev->kref);
	registration->dev = dev;
	hwcnt_describe(&registration->ibdev);
	spin_lock(&dev->link_lock);
	dev->registration = registration;
	spin_unlock(&dev->link_lock);

	err = ib_register_device(&registration->ibdev, name, NULL);
	if (err)
		ib_dealloc_device(&registration->ibdev);
	return err;
}
