// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Gives the guest's host bridge a devlink health reporter. Writing to "fail" reports an error. */
#include <linux/module.h>
#include <linux/pci.h>
#include <net/devlink.h>

static struct devlink *devlink;
static struct devlink_health_reporter *reporter;
static bool can_recover;

static int recover(struct devlink_health_reporter *failed, void *context,
		   struct netlink_ext_ack *extack)
{
	return can_recover ? 0 : -EIO;
}

static int fail(const char *value, const struct kernel_param *parameter)
{
	if (!reporter)
		return -ENODEV;
	can_recover = sysfs_streq(value, "and recover");
	devlink_health_report(reporter, "test", NULL);
	return 0;
}

static const struct kernel_param_ops fail_ops = { .set = fail };
module_param_cb(fail, &fail_ops, NULL, 0200);

static const struct devlink_ops no_ops;
static const struct devlink_health_reporter_ops reporter_ops = { .name = "fw_fatal",
								 .recover = recover };

static int probe(struct pci_dev *function, const struct pci_device_id *id)
{
	devlink = devlink_alloc(&no_ops, 0, &function->dev);
	if (!devlink)
		return -ENOMEM;
#ifdef HAS_DEFAULT_GRACEFUL_PERIOD
	reporter = devlink_health_reporter_create(devlink, &reporter_ops, NULL);
#else
	reporter = devlink_health_reporter_create(devlink, &reporter_ops, 0, NULL);
#endif
	if (IS_ERR(reporter)) {
		devlink_free(devlink);
		return PTR_ERR(reporter);
	}
	devlink_register(devlink);
	return 0;
}

static void remove(struct pci_dev *function)
{
	devlink_unregister(devlink);
	devlink_health_reporter_destroy(reporter);
	devlink_free(devlink);
}

static const struct pci_device_id ids[] = { { PCI_DEVICE_CLASS(PCI_CLASS_BRIDGE_HOST << 8, ~0) },
					    {} };
static struct pci_driver testhealth_driver = {
	.name = "testhealth",
	.id_table = ids,
	.probe = probe,
	.remove = remove,
};
module_pci_driver(testhealth_driver);

MODULE_DESCRIPTION("A devlink health reporter for hwcnt's tests");
MODULE_LICENSE("Dual BSD/GPL");
