/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * All that the firmware takes from its host. kernel/platform.c and firmware/user/platform.c
 * implement it. Only the calls marked "packet path" are made where sleeping is not allowed.
 */
#ifndef HWCNT_PLATFORM_H
#define HWCNT_PLATFORM_H

#include <hwcnt/barrier.h>
#include <hwcnt/types.h>

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/rcupdate.h>
#include <linux/spinlock.h>

/* Packet path. Taken in timers and in commands too. */
#define fw_spinlock_t spinlock_t
#define fw_spin_init(lock) spin_lock_init(lock)
#define fw_spin_lock(lock) spin_lock_bh(lock)
#define fw_spin_unlock(lock) spin_unlock_bh(lock)
#define fw_spin_assert_held(lock) lockdep_assert_held(lock)

/* Holds where a frame has its lane to itself, and fw_synchronize() would wait for it. */
#define fw_assert_packet_path() lockdep_assert(softirq_count() && rcu_read_lock_any_held())

#define fw_atomic_t atomic_t
/* Returns the sum, and orders nothing. */
#define fw_atomic_add(p, v) atomic_add_return_relaxed(v, p)
/* These order all that precedes them before all that follows. */
#define fw_atomic_fetch_or(p, v) atomic_fetch_or(v, p)
#define fw_atomic_exchange(p, v) atomic_xchg(p, v)
#define fw_atomic_read_ordered(p) \
	({                        \
		smp_mb();         \
		atomic_read(p);   \
	})
#else
/* For its constants only: the firmware links against nothing. */
#include <errno.h>

#define fw_spinlock_t bool
#define fw_spin_init(lock) hwcnt_store(lock, false)
#define fw_spin_lock(lock)                                            \
	do {                                                          \
		while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE)) \
			fw_relax();                                   \
	} while (0)
#define fw_spin_unlock(lock) hwcnt_store_release(lock, false)
#define fw_spin_assert_held(lock) ((void)0)
#define fw_assert_packet_path() ((void)0)

#define fw_atomic_t s32
#define fw_atomic_add(p, v) __atomic_add_fetch(p, v, __ATOMIC_RELAXED)
#define fw_atomic_fetch_or(p, v) __atomic_fetch_or(p, v, __ATOMIC_SEQ_CST)
#define fw_atomic_exchange(p, v) __atomic_exchange_n(p, v, __ATOMIC_SEQ_CST)
#define fw_atomic_read_ordered(p) fw_atomic_fetch_or(p, 0)
#endif

/* A hardened build zeroes each local variable, which for a large one slows the packet path. */
#if __has_attribute(__uninitialized__)
#define fw_uninitialized __attribute__((__uninitialized__))
#else
#define fw_uninitialized
#endif

#define FW_CACHE_LINE 64
#define FW_ALIGNED_SIZE 256

/*
 * Zeroed, and charged to the calling process. FW_ALIGNED_SIZE bytes or more start a cache line.
 * fw_free() accepts NULL.
 */
void *fw_alloc(size_t size);
void fw_free(void *memory);

/* Zeroed, charged whole pages that the host can map into a process. */
void *fw_alloc_shared(size_t size);
void fw_free_shared(void *memory, size_t size);

struct fw_mutex;

struct fw_mutex *fw_mutex_create(void);
void fw_mutex_destroy(struct fw_mutex *mutex);
void fw_mutex_lock(struct fw_mutex *mutex);
void fw_mutex_unlock(struct fw_mutex *mutex);
/* In a long loop: lets whoever waits have the mutex for a turn. */
void fw_mutex_share(struct fw_mutex *mutex);

/* Checked by lockdep in the kernel, and in a process by the builds that have sanitizers. */
#if defined(CONFIG_LOCKDEP) || defined(HWCNT_CHECK_LOCKS)
void fw_mutex_assert_held(struct fw_mutex *mutex);
#else
#define fw_mutex_assert_held(mutex) ((void)(mutex))
#endif

/* A function that runs later, where it may sleep, and never twice at once. */
struct fw_work;

struct fw_work *fw_work_create(void (*function)(void *argument), void *argument);
/* Packet path. Does nothing if the work is already waiting to start. */
void fw_work_schedule(struct fw_work *work, u32 delay_us);
/* Cancels the work and waits for it, even if it schedules itself. Accepts NULL. */
void fw_work_destroy(struct fw_work *work);

/* Packet path. Monotonic. */
u64 fw_clock_ns(void);
/* Packet path. Since the epoch. */
u64 fw_wall_clock_ns(void);

/* A function that runs at a precise time, where it may not sleep, and never twice at once. */
struct fw_timer;

struct fw_timer *fw_timer_create(void (*function)(void *argument), void *argument);
/*
 * Packet path, and from the function itself. Replaces the time of a timer that waits, whether the
 * new one is sooner or later.
 */
void fw_timer_start(struct fw_timer *timer, u64 due_ns);
/* Cancels the timer and waits for it, even if it starts itself. Accepts NULL. */
void fw_timer_destroy(struct fw_timer *timer);

/* Waits until every frame that is in the packet path now has left it. */
void fw_synchronize(void);

/*
 * Runs @function while no frame is in @lane, and waits for it. It may not sleep, and must be short,
 * since frames wait. It may run more than once, and then only the last run had the lane to itself.
 * Returns 0 or -ENOMEM.
 */
int fw_run_between_frames(u32 lane, void (*function)(void *argument), void *argument);

/* Lets other tasks run, in a long loop. */
void fw_yield(void);
/* Packet path. One turn of a loop that waits for another CPU. */
void fw_relax(void);

/* Packet path. Ethernet's CRC, continued from @crc, which starts as 0. */
u32 fw_crc32(u32 crc, const u8 *bytes, u32 size);

/* Unpredictable from outside the host. */
u64 fw_random(void);

#endif
