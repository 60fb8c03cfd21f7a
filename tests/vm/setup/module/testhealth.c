// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Gives the guest's host bridge a devlink health reporter. Writing to "fail" reports an error. */
#include <linux/module.h>
#include <linux/pci.h>
#include <net/devlink.h>

static struct pci_dev *function;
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

static int __init testhealth_init(void)
{
	function = pci_get_domain_bus_and_slot(0, 0, 0);
	if (!function)
		return -ENODEV;
	devlink = devlink_alloc(&no_ops, 0, &function->dev);
	if (!devlink) {
		pci_dev_put(function);
		return -ENOMEM;
	}
#ifdef HAS_DEFAULT_GRACEFUL_PERIOD
	reporter = devlink_health_reporter_create(devlink, &reporter_ops, NULL);
#else
	reporter = devlink_health_reporter_create(devlink, &reporter_ops, 0, NULL);
#endif
	if (IS_ERR(reporter)) {
		devlink_free(devlink);
		pci_dev_put(function);
		return PTR_ERR(reporter);
	}
	devlink_register(devlink);
	return 0;
}

static void __exit testhealth_exit(void)
{
	devlink_unregister(devlink);
	devlink_health_reporter_destroy(reporter);
	devlink_free(devlink);
	pci_dev_put(function);
}

module_init(testhealth_init);
module_exit(testhealth_exit);
MODULE_DESCRIPTION("A devlink health reporter for hwcnt's tests");
MODULE_LICENSE("Dual BSD/GPL");
