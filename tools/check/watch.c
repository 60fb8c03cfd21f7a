// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <time.h>

#include "common/ticker.h"
#include "watch.h"

struct hwcnt_snapshot *watch(struct reading *reading, uint64_t interval_ns)
{
	uint64_t due_ns = monotonic_ns() + interval_ns;
	struct hwcnt_snapshot *before = reading_take(reading);
	const struct timespec due = as_timespec(due_ns);

	if (hwcnt_snapshot_get_device(before, 0))
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
	return before;
}
