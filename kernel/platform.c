// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The firmware's platform, in the kernel. */
#include <linux/completion.h>
#include <linux/crc32.h>
#include <linux/hrtimer.h>
#include <linux/mutex.h>
#include <linux/random.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "hwcnt_platform.h"

/* Users decide how much is allocated, so a failure is theirs to hear of, not the log's. */
#define FW_GFP (GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_ZERO)

struct fw_mutex {
	struct mutex mutex;
};

struct fw_work {
	struct delayed_work work;
	void (*function)(void *argument);
	void *argument;
};

struct fw_timer {
	struct hrtimer timer;
	void (*function)(void *argument);
	void *argument;
};

struct lane_visit {
	unsigned int cpu;
	void (*function)(void *argument);
	void *argument;
	struct fw_timer *timer;
	struct completion timer_ran;
	bool succeeded;
};

void *fw_alloc(size_t size)
{
	return kvmalloc(size, FW_GFP);
}

void fw_free(void *memory)
{
	kvfree(memory);
}

void *fw_alloc_shared(size_t size)
{
	return __vmalloc(size, FW_GFP);
}

/* A page that a process has mapped lasts until it is unmapped. */
void fw_free_shared(void *memory, size_t size)
{
	vfree(memory);
}

struct fw_mutex *fw_mutex_create(void)
{
	struct fw_mutex *mutex = kmalloc(sizeof(*mutex), FW_GFP);

	if (mutex)
		mutex_init(&mutex->mutex);
	return mutex;
}

void fw_mutex_destroy(struct fw_mutex *mutex)
{
	if (!mutex)
		return;
	mutex_destroy(&mutex->mutex);
	kfree(mutex);
}

void fw_mutex_lock(struct fw_mutex *mutex)
{
	mutex_lock(&mutex->mutex);
}

void fw_mutex_share(struct fw_mutex *mutex)
{
	mutex_unlock(&mutex->mutex);
	cond_resched();
	mutex_lock(&mutex->mutex);
}

void fw_mutex_unlock(struct fw_mutex *mutex)
{
	mutex_unlock(&mutex->mutex);
}

#ifdef CONFIG_LOCKDEP
void fw_mutex_assert_held(struct fw_mutex *mutex)
{
	lockdep_assert_held(&mutex->mutex);
}
#endif

static void run_work(struct work_struct *item)
{
	struct fw_work *work = container_of(item, struct fw_work, work.work);

	work->function(work->argument);
}

struct fw_work *fw_work_create(void (*function)(void *argument), void *argument)
{
	struct fw_work *work = kmalloc(sizeof(*work), FW_GFP);

	if (!work)
		return NULL;
	INIT_DELAYED_WORK(&work->work, run_work);
	work->function = function;
	work->argument = argument;
	return work;
}

void fw_work_schedule(struct fw_work *work, u32 delay_us)
{
	queue_delayed_work(system_dfl_wq, &work->work, usecs_to_jiffies(delay_us));
}

void fw_work_destroy(struct fw_work *work)
{
	if (!work)
		return;
	cancel_delayed_work_sync(&work->work);
	kfree(work);
}

u64 fw_clock_ns(void)
{
	return ktime_get_ns();
}

u64 fw_wall_clock_ns(void)
{
	return ktime_get_real_ns();
}

static enum hrtimer_restart run_timer(struct hrtimer *hrtimer)
{
	struct fw_timer *timer = container_of(hrtimer, struct fw_timer, timer);

	timer->function(timer->argument);
	return HRTIMER_NORESTART;
}

/* In softirq context, so that it cannot interrupt a frame that is being counted. */
struct fw_timer *fw_timer_create(void (*function)(void *argument), void *argument)
{
	struct fw_timer *timer = kmalloc(sizeof(*timer), FW_GFP);

	if (!timer)
		return NULL;
	hrtimer_setup(&timer->timer, run_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	timer->function = function;
	timer->argument = argument;
	return timer;
}

void fw_timer_start(struct fw_timer *timer, u64 due_ns)
{
	hrtimer_start(&timer->timer, ns_to_ktime(due_ns), HRTIMER_MODE_ABS_SOFT);
}

void fw_timer_destroy(struct fw_timer *timer)
{
	if (!timer)
		return;
	hrtimer_cancel(&timer->timer);
	kfree(timer);
}

void fw_synchronize(void)
{
	synchronize_rcu();
}

/* With bottom halves off, which keeps frames out of this CPU's lane. An offline CPU has none. */
static void try_visit(struct lane_visit *visit)
{
	/* No CPU can go offline meanwhile, so one that has come online is still so at the end. */
	preempt_disable();
	if (visit->cpu == smp_processor_id()) {
		visit->function(visit->argument);
		visit->succeeded = true;
	} else if (!cpu_online(visit->cpu)) {
		/* The function must read nothing from before the CPU went, */
		smp_rmb();
		visit->function(visit->argument);
		/* and nothing from after the second test. */
		smp_rmb();
		visit->succeeded = !cpu_online(visit->cpu);
	}
	preempt_enable();
}

static void visit_from_timer(void *argument)
{
	struct lane_visit *visit = argument;

	try_visit(visit);
	complete(&visit->timer_ran);
}

/* This interrupt may have come in the middle of a frame, which the timer's softirq cannot. */
static void start_visit_timer(void *argument)
{
	struct lane_visit *visit = argument;

	hrtimer_start(&visit->timer->timer, 0, HRTIMER_MODE_ABS_PINNED_SOFT);
}

/*
 * A work item would wait behind a real-time task, for as long as that likes. cpus_read_lock() is
 * out too: cpusets take mmap_lock inside it, and mmap() takes the device's mutex inside that. So
 * this goes round again if the CPU comes or goes.
 */
int fw_run_between_frames(u32 lane, void (*function)(void *argument), void *argument)
{
	struct lane_visit visit = { .cpu = lane, .function = function, .argument = argument };

	visit.timer = fw_timer_create(visit_from_timer, &visit);
	if (!visit.timer)
		return -ENOMEM;
	init_completion(&visit.timer_ran);
	while (!visit.succeeded) {
		local_bh_disable();
		try_visit(&visit);
		local_bh_enable();
		if (!visit.succeeded &&
		    !smp_call_function_single(lane, start_visit_timer, &visit, true))
			wait_for_completion(&visit.timer_ran);
	}
	fw_timer_destroy(visit.timer);
	return 0;
}

void fw_yield(void)
{
	cond_resched();
}

u64 fw_random(void)
{
	return get_random_u64();
}

void fw_relax(void)
{
	cpu_relax();
}

u32 fw_crc32(u32 crc, const u8 *bytes, u32 size)
{
	return ~crc32_le(~crc, bytes, size);
}
