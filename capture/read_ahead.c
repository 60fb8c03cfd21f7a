// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Mapping the file would not do: its page tables cost more than the copy that read() makes. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "batch.h"

/* Either thread sleeps until it has half of them to work on, since waking is slow. */
#define BATCHES 16
/* The records are in another CPU's cache. */
#define PREFETCH_DISTANCE 4
#define CACHE_LINE 64

struct read_ahead {
	struct capture *capture;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	u64 filled, used; /* batches. These and the next two are under the lock */
	enum capture_status status;
	bool is_stopped;

	const struct capture_record *next, *end; /* of the batch in use, or NULL */
	struct batch batches[BATCHES];
};

static void *fill_batches(void *argument)
{
	struct read_ahead *ahead = argument;

	pthread_mutex_lock(&ahead->lock);
	while (ahead->status == CAPTURE_RECORD && !ahead->is_stopped) {
		struct batch *batch = &ahead->batches[ahead->filled % BATCHES];
		enum capture_status status;

		if (ahead->filled - ahead->used == BATCHES) {
			pthread_cond_wait(&ahead->changed, &ahead->lock);
			continue;
		}
		pthread_mutex_unlock(&ahead->lock);
		status = capture_next_batch(ahead->capture, batch);
		pthread_mutex_lock(&ahead->lock);
		ahead->status = status;
		ahead->filled += status == CAPTURE_RECORD;
		if (status != CAPTURE_RECORD || ahead->filled - ahead->used == BATCHES / 2)
			pthread_cond_signal(&ahead->changed);
	}
	pthread_mutex_unlock(&ahead->lock);
	return NULL;
}

static bool has_one_cpu(void)
{
	cpu_set_t cpus;

	return !sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) == 1;
}

struct read_ahead *read_ahead_start(struct capture *capture)
{
	struct read_ahead *ahead;
	sigset_t all, before;
	int error;

	if (has_one_cpu())
		return NULL;
	ahead = calloc(1, sizeof(*ahead));
	if (!ahead)
		return NULL;
	ahead->capture = capture;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	/* Signals are for the caller's thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&ahead->thread, NULL, fill_batches, ahead);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!error)
		return ahead;
	free(ahead);
	return NULL;
}

static enum capture_status take_batch(struct read_ahead *ahead)
{
	enum capture_status status = CAPTURE_RECORD;

	pthread_mutex_lock(&ahead->lock);
	ahead->used += ahead->end != NULL;
	if (ahead->filled - ahead->used == BATCHES / 2)
		pthread_cond_signal(&ahead->changed);
	while (ahead->filled == ahead->used && ahead->status == CAPTURE_RECORD)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	if (ahead->filled == ahead->used) {
		ahead->next = ahead->end = NULL;
		status = ahead->status;
	} else {
		const struct batch *batch = &ahead->batches[ahead->used % BATCHES];

		ahead->next = batch->records;
		ahead->end = batch->records + batch->count;
	}
	pthread_mutex_unlock(&ahead->lock);
	return status;
}

enum capture_status read_ahead_next(struct read_ahead *ahead, struct capture_record *record)
{
	if (ahead->next == ahead->end) {
		enum capture_status status = take_batch(ahead);

		if (status != CAPTURE_RECORD)
			return status;
	}
	if (ahead->end - ahead->next > PREFETCH_DISTANCE) {
		const u8 *data = ahead->next[PREFETCH_DISTANCE].data;

		__builtin_prefetch(data);
		__builtin_prefetch(data + CACHE_LINE);
	}
	*record = *ahead->next++;
	return CAPTURE_RECORD;
}

void read_ahead_stop(struct read_ahead *ahead)
{
	pthread_mutex_lock(&ahead->lock);
	ahead->is_stopped = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	pthread_join(ahead->thread, NULL);
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
	for (int i = 0; i < BATCHES; i++)
		free(ahead->batches[i].buffer);
	free(ahead);
}
