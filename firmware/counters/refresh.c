// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "refresh.h"
#include "port_values.h"
#include "set.h"
#include "steering/tables.h"

static void find_stale_sets(struct fw_hit_counter *hits, void *counters)
{
	fw_sets_find_stale(counters, fw_counted_rule_of(hits));
}

/* Once commands have had this much of a refresh's time they wait, or cached reads would be late. */
#define MAX_LENT_NS (FW_CACHE_PERIOD_US * 1000ull / 10)

struct progress {
	u32 done; /* since the last pause */
	u64 lent_ns;
};

/* Commands need not wait for all of a large refresh. What they read meanwhile may be older. */
static void let_commands_in(struct fw_counters *counters, struct progress *progress, u32 more)
{
	u64 start;

	progress->done += more;
	if (progress->done < FW_BATCH)
		return;
	progress->done = 0;
	if (progress->lent_ns >= MAX_LENT_NS) {
		fw_yield();
		return;
	}
	start = fw_clock_ns();
	fw_mutex_share(counters->core->mutex);
	progress->lent_ns += fw_clock_ns() - start;
	fw_counters_new_epoch(counters);
}

/* The wait for the mutex, which was asked for at @asked_ns, is time lent too. */
static bool publish_changes(struct fw_counters *counters, u64 asked_ns)
{
	struct fw_list *stale = &counters->stale_sets;
	struct progress progress = { .lent_ns = fw_clock_ns() - asked_ns };
	bool counted = false;
	struct fw_set *set;

	fw_counters_new_epoch(counters);
	for (u32 block = 0; block < FW_MAX_BLOCKS; block++) {
		if (!fw_hit_pool_scan(&counters->sources.steering->hits, block, find_stale_sets,
				      counters))
			continue;
		counted = true;
		let_commands_in(counters, &progress, FW_BLOCK_COUNTERS);
	}
	if (fw_port_has_changed(counters)) {
		counted = true;
		fw_list_for_each(set, &counters->port_sets, port_node)
			fw_set_mark_stale(set);
	}
	while (stale->first) {
		set = fw_container_of(stale->first, struct fw_set, stale_node);
		fw_list_remove(&set->stale_node);
		fw_set_refresh(set);
		let_commands_in(counters, &progress, 1);
	}
	return counted;
}

static void refresh_work(void *argument)
{
	struct fw_counters *counters = argument;
	struct fw_refresh *refresh = &counters->refresh;
	u64 asked_ns = fw_clock_ns();
	bool counted;

	fw_lock(counters->core);
	counted = !counters->core->halted && publish_changes(counters, asked_ns);
	if (counters->core->halted) {
		hwcnt_store(&refresh->armed, true);
	} else if (counted) {
		fw_work_schedule(refresh->work, FW_REFRESH_DELAY_US);
	} else if (hwcnt_load(&refresh->armed)) {
		hwcnt_store(&refresh->armed, false);
		fw_work_schedule(refresh->settle_work, 0);
	}
	fw_unlock(counters->core);
}

/*
 * A frame that was counted just after the last scan may have found the refresh still armed. One
 * more scan, after a grace period, spares every frame a memory barrier.
 */
static void settle_work(void *argument)
{
	struct fw_counters *counters = argument;
	u64 asked_ns;

	fw_synchronize();
	asked_ns = fw_clock_ns();
	fw_lock(counters->core);
	if (!counters->core->halted)
		publish_changes(counters, asked_ns);
	fw_unlock(counters->core);
}

int fw_refresh_init(struct fw_counters *counters)
{
	counters->refresh.work = fw_work_create(refresh_work, counters);
	counters->refresh.settle_work = fw_work_create(settle_work, counters);
	return counters->refresh.work && counters->refresh.settle_work ? 0 : -ENOMEM;
}

void fw_refresh_destroy(struct fw_counters *counters)
{
	fw_work_destroy(counters->refresh.work);
	fw_work_destroy(counters->refresh.settle_work);
}
