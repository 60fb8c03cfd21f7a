// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The deferred work and the timers of hwcnt_platform.h in a process: a thread for each. */
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "threads.h"

struct fw_work {
	void (*function)(void *argument);
	void *argument;
	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	u64 due_ns;
	bool has_started;
	bool scheduled;
	bool stopping;
};

static void *serve(void *argument)
{
	struct fw_work *work = argument;

	pthread_mutex_lock(&work->mutex);
	work->has_started = true;
	pthread_cond_broadcast(&work->changed);
	while (!work->stopping) {
		if (!work->scheduled) {
			pthread_cond_wait(&work->changed, &work->mutex);
		} else if (fw_clock_ns() < work->due_ns) {
			struct timespec due = { work->due_ns / NS_PER_SECOND,
						work->due_ns % NS_PER_SECOND };

			pthread_cond_clockwait(&work->changed, &work->mutex, CLOCK_MONOTONIC, &due);
		} else {
			work->scheduled = false;
			pthread_mutex_unlock(&work->mutex);
			work->function(work->argument);
			pthread_mutex_lock(&work->mutex);
		}
	}
	pthread_mutex_unlock(&work->mutex);
	return NULL;
}

/* AddressSanitizer locks its allocator while a thread starts, and a fork would leave it locked. */
static void await_start(struct fw_work *work)
{
	pthread_mutex_lock(&work->mutex);
	while (!work->has_started)
		pthread_cond_wait(&work->changed, &work->mutex);
	pthread_mutex_unlock(&work->mutex);
}

static bool start_thread(struct fw_work *work)
{
	sigset_t all, previous;
	int err;

	work->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	work->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
	work->has_started = false;

	/* The program's signals are not for this thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	err = pthread_create(&work->thread, NULL, serve, work);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (!err)
		await_start(work);
	return !err;
}

struct fw_work *fw_work_create(void (*function)(void *argument), void *argument)
{
	struct fw_work *work = fw_alloc(sizeof(*work));

	if (!work)
		return NULL;
	work->function = function;
	work->argument = argument;
	if (start_thread(work))
		return work;
	fw_free(work);
	return NULL;
}

bool fw_work_restart(struct fw_work *work)
{
	work->scheduled = true;
	return start_thread(work);
}

static void schedule_at(struct fw_work *work, u64 due_ns, bool replaces)
{
	pthread_mutex_lock(&work->mutex);
	if (!work->scheduled || replaces) {
		work->due_ns = due_ns;
		work->scheduled = true;
		pthread_cond_signal(&work->changed);
	}
	pthread_mutex_unlock(&work->mutex);
}

void fw_work_schedule(struct fw_work *work, u32 delay_us)
{
	schedule_at(work, fw_clock_ns() + delay_us * 1000ull, false);
}

void fw_work_destroy(struct fw_work *work)
{
	if (!work)
		return;
	pthread_mutex_lock(&work->mutex);
	work->stopping = true;
	pthread_cond_signal(&work->changed);
	pthread_mutex_unlock(&work->mutex);
	pthread_join(work->thread, NULL);
	fw_free(work);
}

/* A thread's timeout is as precise as a process gets, so a timer is a work. */
struct fw_timer *fw_timer_create(void (*function)(void *argument), void *argument)
{
	return (struct fw_timer *)fw_work_create(function, argument);
}

void fw_timer_start(struct fw_timer *timer, u64 due_ns)
{
	schedule_at((struct fw_work *)timer, due_ns, true);
}

void fw_timer_destroy(struct fw_timer *timer)
{
	fw_work_destroy((struct fw_work *)timer);
}
