// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* When each fault lasts. That follows from the clock, so all processes agree on it. */
#include <limits.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <linux/futex.h>

#include "hwcnt_run.h"

static u64 add_times(u64 a, u64 b)
{
	return a > RUN_FAULT_FOREVER - b ? RUN_FAULT_FOREVER : a + b;
}

u32 run_count_faults(const struct run *run)
{
	u32 count = hwcnt_load(&run->faults.count);

	return MIN(count, RUN_MAX_FAULTS);
}

static bool needs_trigger(const struct run_fault *fault)
{
	return fault->has_rule &&
	       (fault->kind == RUN_FAULT_PORT_DOWN || fault->kind == RUN_FAULT_DEVICE_FATAL);
}

u64 run_fault_start_ns(const struct run *run, const struct run_fault *fault)
{
	if (needs_trigger(fault))
		return hwcnt_load(&fault->triggered_ns) ?: RUN_FAULT_FOREVER;
	return add_times(run->start_ns, fault->after_ns);
}

static u64 end_ns(const struct run *run, const struct run_fault *fault)
{
	return add_times(run_fault_start_ns(run, fault), fault->duration_ns);
}

bool run_fault_lasts(const struct run *run, const struct run_fault *fault, u64 now_ns)
{
	return run_fault_start_ns(run, fault) <= now_ns && now_ns < end_ns(run, fault);
}

bool run_fault_awaits_trigger(const struct run *run, const struct run_fault *fault, u64 now_ns)
{
	return needs_trigger(fault) && !hwcnt_load(&fault->triggered_ns) &&
	       add_times(run->start_ns, fault->after_ns) <= now_ns;
}

static void wake_watchers(struct run *run)
{
	__atomic_add_fetch(&run->faults.triggers, 1, __ATOMIC_SEQ_CST);
	syscall(SYS_futex, &run->faults.triggers, FUTEX_WAKE, INT_MAX);
}

void run_fault_trigger(struct run *run, struct run_fault *fault, u64 now_ns)
{
	u64 never = 0;

	if (__atomic_compare_exchange_n(&fault->triggered_ns, &never, now_ns, false,
					__ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
		wake_watchers(run);
}

void run_fault_count_action(struct run_fault *fault)
{
	__atomic_add_fetch(&fault->actions, 1, __ATOMIC_RELAXED);
}

void run_fail_recording(struct run *run, int error)
{
	hwcnt_store(&run->recording.error, error);
	wake_watchers(run);
}

static bool any_lasts(const struct run *run, enum run_fault_kind kind, u64 now_ns)
{
	for (u32 i = 0; i < run_count_faults(run); i++)
		if (run->faults.all[i].kind == kind &&
		    run_fault_lasts(run, &run->faults.all[i], now_ns))
			return true;
	return false;
}

bool run_port_is_down(const struct run *run)
{
	return run_count_faults(run) && any_lasts(run, RUN_FAULT_PORT_DOWN, run_clock_ns());
}

bool run_device_has_failed(const struct run *run)
{
	if (hwcnt_load(&run->recording.error))
		return true;
	return run_count_faults(run) && any_lasts(run, RUN_FAULT_DEVICE_FATAL, run_clock_ns());
}

/* The first time after @now_ns at which a fault starts or ends. */
static u64 next_change_ns(const struct run *run, u64 now_ns)
{
	u64 next_ns = RUN_FAULT_FOREVER;

	for (u32 i = 0; i < run_count_faults(run); i++) {
		const struct run_fault *fault = &run->faults.all[i];
		u64 change_ns = run_fault_start_ns(run, fault);

		if (change_ns <= now_ns)
			change_ns = end_ns(run, fault);
		if (change_ns > now_ns)
			next_ns = MIN(next_ns, change_ns);
	}
	return next_ns;
}

u32 run_count_link_changes(const struct run *run)
{
	u64 now_ns = run_clock_ns();
	u32 changes = 0;

	for (u64 at_ns = next_change_ns(run, 0); at_ns <= now_ns;
	     at_ns = next_change_ns(run, at_ns))
		if (any_lasts(run, RUN_FAULT_PORT_DOWN, at_ns) != changes % 2)
			changes++;
	return changes;
}

u32 run_count_link_downs(const struct run *run)
{
	return (run_count_link_changes(run) + 1) / 2;
}

void run_await_fault_change(struct run *run, struct run_fault_watch *watch)
{
	u64 due_ns = next_change_ns(run, watch->seen_ns);
	const struct timespec due = { due_ns / NS_PER_SECOND, due_ns % NS_PER_SECOND };

	syscall(SYS_futex, &run->faults.triggers, FUTEX_WAIT_BITSET, watch->triggers,
		due_ns == RUN_FAULT_FOREVER ? NULL : &due, NULL, FUTEX_BITSET_MATCH_ANY);
	watch->triggers = __atomic_load_n(&run->faults.triggers, __ATOMIC_SEQ_CST);
	watch->seen_ns = run_clock_ns();
}
