// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The small services of hwcnt_platform.h in a process. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <zlib.h>

#include "hwcnt_fw_user.h"
#include "threads.h"

struct fw_mutex {
	pthread_mutex_t mutex;
	u32 waiters;
	u32 starving; /* the waiters that have run out of patience */
};

/* Others may keep coming, so nobody gives way for ever. */
#define MAX_YIELDS 256
#define PATIENCE_NS 1000000

/* Batches hold this shared, so a grace period is the time that it takes to get it exclusively. */
static pthread_rwlock_t batches = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

struct fw_mutex *fw_mutex_create(void)
{
	struct fw_mutex *mutex = fw_alloc(sizeof(*mutex));

	if (mutex)
		pthread_mutex_init(&mutex->mutex, NULL);
	return mutex;
}

void fw_mutex_destroy(struct fw_mutex *mutex)
{
	pthread_mutex_destroy(&mutex->mutex);
	fw_free(mutex);
}

/* A waiter is slow to wake, and would find the mutex taken again. */
static void give_way(const u32 *waiters)
{
	for (u32 i = 0; i < MAX_YIELDS && hwcnt_load(waiters); i++)
		sched_yield();
}

static bool lock_patiently(struct fw_mutex *mutex)
{
	u64 end_ns = fw_wall_clock_ns() + PATIENCE_NS;
	struct timespec end = { end_ns / NS_PER_SECOND, end_ns % NS_PER_SECOND };

	return !pthread_mutex_timedlock(&mutex->mutex, &end);
}

/* glibc's mutex is not fair: a thread that gives command after command would starve the refresh. */
void fw_mutex_lock(struct fw_mutex *mutex)
{
	give_way(&mutex->starving);
	if (!pthread_mutex_trylock(&mutex->mutex))
		return;
	fw_atomic_add(&mutex->waiters, 1);
	if (!lock_patiently(mutex)) {
		fw_atomic_add(&mutex->starving, 1);
		pthread_mutex_lock(&mutex->mutex);
		fw_atomic_add(&mutex->starving, -1);
	}
	fw_atomic_add(&mutex->waiters, -1);
}

void fw_mutex_share(struct fw_mutex *mutex)
{
	if (!hwcnt_load(&mutex->waiters))
		return;
	fw_mutex_unlock(mutex);
	give_way(&mutex->waiters);
	fw_mutex_lock(mutex);
}

void fw_mutex_forget_waiters(struct fw_mutex *mutex)
{
	mutex->waiters = mutex->starving = 0;
}

void fw_mutex_unlock(struct fw_mutex *mutex)
{
	pthread_mutex_unlock(&mutex->mutex);
}

#ifdef HWCNT_CHECK_LOCKS
void fw_mutex_assert_held(struct fw_mutex *mutex)
{
	/* glibc keeps the thread's id there. */
	if (hwcnt_load(&mutex->mutex.__data.__owner) != gettid())
		abort();
}
#endif

void hwcnt_fw_forget_batches(void)
{
	batches = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

void hwcnt_fw_batch_begin(void)
{
	pthread_rwlock_rdlock(&batches);
}

void hwcnt_fw_batch_end(void)
{
	pthread_rwlock_unlock(&batches);
}

void fw_synchronize(void)
{
	pthread_rwlock_wrlock(&batches);
	pthread_rwlock_unlock(&batches);
}

int fw_run_between_frames(u32 lane, void (*function)(void *argument), void *argument)
{
	pthread_rwlock_wrlock(&batches);
	function(argument);
	pthread_rwlock_unlock(&batches);
	return 0;
}

/* A process is preempted anyway, and sched_yield() under the mutex would only hold others up. */
void fw_yield(void)
{
}

u64 fw_random(void)
{
	u64 value;

	/* A hash key that could be guessed is no use, and the caller has no way to fail. */
	if (getentropy(&value, sizeof(value)))
		abort();
	return value;
}

/* What is waited for may be a thread that this one preempted. */
void fw_relax(void)
{
	sched_yield();
}

u32 fw_crc32(u32 crc, const u8 *bytes, u32 size)
{
	return crc32(crc, bytes, size);
}

static u64 read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

u64 fw_clock_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

u64 fw_wall_clock_ns(void)
{
	return read_clock(CLOCK_REALTIME);
}
