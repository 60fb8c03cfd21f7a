// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Judges one reader's snapshots, or one fabric's sweeps, as they come. */
#include "check.h"
#include "model/identity.h"

#define WINDOW_NS (300 * NS_PER_S)

struct hwcnt_monitor {
	const struct hwcnt_policy *policy;
	unsigned int flags;
	struct hwcnt_snapshot *baseline;
	/*
	 * Oldest first. Growth counts from the first, which goes when the second is WINDOW_NS old.
	 * One that is the first to have a card is kept too, as the start of that card's growth.
	 */
	struct hwcnt_snapshot *kept[SPANS];
	size_t count;
};

struct hwcnt_monitor *hwcnt_monitor_new(const struct hwcnt_policy *policy, unsigned int flags)
{
	struct hwcnt_monitor *monitor = calloc(1, sizeof(*monitor));

	if (monitor) {
		monitor->policy = policy;
		monitor->flags = flags & HWCNT_CHECK_SELECTION;
	}
	return monitor;
}

void hwcnt_monitor_free(struct hwcnt_monitor *monitor)
{
	if (!monitor)
		return;
	hwcnt_snapshot_free(monitor->baseline);
	for (size_t i = 0; i < monitor->count; i++)
		hwcnt_snapshot_free(monitor->kept[i]);
	free(monitor);
}

static bool is_window_over(const struct hwcnt_snapshot *start, const struct hwcnt_snapshot *end)
{
	if (start->read_ns && end->read_ns)
		return end->read_ns >= start->read_ns + WINDOW_NS;
	return end->time_ns >= start->time_ns + WINDOW_NS;
}

/* Whether @now has a card whose growth cannot be told from @start, as soon after a boot. */
static bool has_new_card(const struct hwcnt_snapshot *start, const struct hwcnt_snapshot *now)
{
	if (now->is_sweep)
		return false;
	FOR_EACH(device, now->devices, now->device_count)
		if (!device->hardware.is_virtual && !find_same_device(start, device))
			return true;
	return false;
}

int hwcnt_monitor_expect(struct hwcnt_monitor *monitor, const struct hwcnt_snapshot *snapshot)
{
	return hwcnt_baseline_raise(&monitor->baseline, snapshot, NULL);
}

static void drop_oldest(struct hwcnt_monitor *monitor)
{
	hwcnt_snapshot_free(monitor->kept[0]);
	monitor->count--;
	for (size_t i = 0; i < monitor->count; i++)
		monitor->kept[i] = monitor->kept[i + 1];
}

int hwcnt_monitor_keep(struct hwcnt_monitor *monitor, struct hwcnt_snapshot *snapshot)
{
	const struct hwcnt_snapshot *latest =
		monitor->count ? monitor->kept[monitor->count - 1] : NULL;
	bool is_wanted;
	int error;

	if (snapshot->is_difference)
		error = -EINVAL;
	else if (latest && latest->is_sweep != snapshot->is_sweep)
		error = -EXDEV;
	else
		error = hwcnt_monitor_expect(monitor, snapshot);
	if (error) {
		hwcnt_snapshot_free(snapshot);
		return error;
	}

	is_wanted = !latest || is_window_over(latest, snapshot) || has_new_card(latest, snapshot);
	while (monitor->count > 1 && is_window_over(monitor->kept[1], snapshot))
		drop_oldest(monitor);
	if (is_wanted && monitor->count < SPANS)
		monitor->kept[monitor->count++] = snapshot;
	else
		hwcnt_snapshot_free(snapshot);
	return 0;
}

int hwcnt_monitor_check(const struct hwcnt_monitor *monitor, const struct hwcnt_snapshot *now,
			struct hwcnt_findings **findings)
{
	struct check_request request = { monitor->policy, monitor->baseline, .now = now,
					 .flags = monitor->flags };

	for (size_t i = 0; i < monitor->count; i++)
		if (!i || has_new_card(monitor->kept[i - 1], monitor->kept[i]))
			request.starts[i] = monitor->kept[i];
	return check_since(&request, findings);
}
