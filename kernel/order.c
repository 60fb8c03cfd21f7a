// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Keeps our devices behind the other RDMA devices. A program that names no device takes the first,
 * and so does the RDMA CM for 127.0.0.1, but ours have no RC. Both go by the order of registration,
 * so when another device appears, each of ours that is not in use registers again. Its firmware,
 * and with that its counts and settings, stays as it is.
 *
 * The core announces a device under a lock that registering needs, so a worker makes the move.
 * The task that adds the other device does not wait for it.
 *
 * One that was in use does not move when it is closed, since programs close a device and open it
 * again.
 */
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "driver.h"

/* Held from before a device is attached until it is registered, and for a move. */
static DEFINE_MUTEX(hwcnt_order_mutex);

/* A device that returns from another namespace arrives anew, and keeps its index. */
static DEFINE_SPINLOCK(hwcnt_arrival_lock);
static u64 hwcnt_arrivals; /* of other devices */
static u32 hwcnt_last_other_index;

static int hwcnt_register_at_the_end(struct hwcnt_device *dev, const char *name)
{
	lockdep_assert_held(&hwcnt_order_mutex);
	dev->arrivals_ahead = READ_ONCE(hwcnt_arrivals);
	return hwcnt_register(dev, name);
}

int hwcnt_add_link(const char *name, struct net_device *netdev)
{
	struct hwcnt_device *dev;
	int err;

	if (mutex_lock_killable(&hwcnt_order_mutex))
		return -EINTR;
	dev = hwcnt_device_create(netdev);
	err = PTR_ERR_OR_ZERO(dev);
	if (!err) {
		err = hwcnt_register_at_the_end(dev, name);
		hwcnt_device_put(dev);
	}
	mutex_unlock(&hwcnt_order_mutex);
	return err;
}

static bool hwcnt_is_ahead(struct ib_device *ibdev)
{
	return ibdev->index < READ_ONCE(hwcnt_last_other_index) ||
	       to_hwcnt_device(ibdev)->arrivals_ahead < READ_ONCE(hwcnt_arrivals);
}

/* The core would forget these. It takes the name of a new device as a format. */
static bool hwcnt_has_core_settings(struct ib_device *ibdev)
{
	return strnchr(ibdev->name, sizeof(ibdev->name), '%') ||
	       !net_eq(read_pnet(&ibdev->coredev.rdma_net), &init_net) ||
	       ibdev->port_data[HWCNT_PORT].port_counter.mode.mode == RDMA_COUNTER_MODE_AUTO;
}

/* If it can be moved and has to be, it takes no more contexts. */
static bool hwcnt_try_to_retire(struct ib_device *ibdev)
{
	struct hwcnt_registration *registration = to_hwcnt_registration(ibdev);
	bool retires;

	if (!hwcnt_is_ahead(ibdev) || hwcnt_has_core_settings(ibdev))
		return false;
	spin_lock(&registration->dev->link_lock);
	retires = registration->is_retiring = !registration->contexts;
	spin_unlock(&registration->dev->link_lock);
	return retires;
}

/* The oldest comes first, so that ours keep their order. Returns a reference, or NULL. */
static struct ib_device *hwcnt_retire_next(void)
{
	struct ib_device *found = NULL;
	struct hwcnt_device *dev;

	rtnl_lock();
	list_for_each_entry_reverse(dev, &hwcnt_attached, attached) {
		struct ib_device *ibdev = hwcnt_get_ibdev(dev);

		if (ibdev && hwcnt_try_to_retire(ibdev)) {
			found = ibdev;
			break;
		}
		if (ibdev)
			ib_device_put(ibdev);
	}
	rtnl_unlock();
	return found;
}

/*
 * Returns false if another task has removed it first. If one asks while this is doing so, the core
 * tells it that the device is gone, and tells this nothing.
 */
static bool hwcnt_withdraw(struct ib_device *ibdev, char name[IB_DEVICE_NAME_MAX])
{
	bool is_ours;

	get_device(&ibdev->dev);
	ib_unregister_device_and_put(ibdev);
	is_ours = to_hwcnt_registration(ibdev)->remover == current;
	/* It may have been renamed until now. */
	strscpy(name, ibdev->name, IB_DEVICE_NAME_MAX);
	strreplace(name, '%', '_');
	put_device(&ibdev->dev);
	return is_ours;
}

static void hwcnt_move_to_the_end(struct ib_device *ibdev)
{
	struct hwcnt_device *dev = to_hwcnt_device(ibdev);
	char name[IB_DEVICE_NAME_MAX];
	int err;

	kref_get(&dev->kref);
	/* Carrying over fails only if the interface has gone meanwhile. */
	if (hwcnt_withdraw(ibdev, name) && !hwcnt_stats_carry_over(dev)) {
		err = hwcnt_register_at_the_end(dev, name);
		if (err)
			pr_err("hwcnt: %s is lost, since it cannot register again: %d\n", name,
			       err);
	}
	hwcnt_device_put(dev);
}

static void hwcnt_restore_order(struct work_struct *work)
{
	struct ib_device *ibdev;

	mutex_lock(&hwcnt_order_mutex);
	while ((ibdev = hwcnt_retire_next()))
		hwcnt_move_to_the_end(ibdev);
	mutex_unlock(&hwcnt_order_mutex);
}

static DECLARE_WORK(hwcnt_order_work, hwcnt_restore_order);

/* It declines every device, since there is nothing to undo when one goes. */
static int hwcnt_note_arrival(struct ib_device *ibdev)
{
	if (ibdev->ops.driver_id == HWCNT_DRIVER_ID)
		return -EOPNOTSUPP;
	spin_lock(&hwcnt_arrival_lock);
	WRITE_ONCE(hwcnt_arrivals, hwcnt_arrivals + 1);
	WRITE_ONCE(hwcnt_last_other_index, max(hwcnt_last_other_index, ibdev->index));
	spin_unlock(&hwcnt_arrival_lock);

	if (!list_empty(&hwcnt_attached))
		queue_work(system_dfl_wq, &hwcnt_order_work);
	return -EOPNOTSUPP;
}

static struct ib_client hwcnt_order_client = {
	.name = "hwcnt",
	.add = hwcnt_note_arrival,
	.no_kverbs_req = true,
};

int __init hwcnt_order_init(void)
{
	return ib_register_client(&hwcnt_order_client);
}

void __exit hwcnt_order_exit(void)
{
	ib_unregister_client(&hwcnt_order_client);
	cancel_work_sync(&hwcnt_order_work);
}
