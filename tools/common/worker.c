// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "output.h"
#include "ticker.h"
#include "worker.h"

#define STOP_WITHIN_NS 300000000

struct worker {
	uint64_t (*work)(void *argument);
	void *argument;
	pthread_t thread;
	sem_t stop;
};

static void *repeat(void *argument)
{
	struct worker *worker = argument;
	struct timespec due;

	do
		due = as_timespec(worker->work(worker->argument));
	while (sem_clockwait(&worker->stop, CLOCK_MONOTONIC, &due));
	return NULL;
}

struct worker *worker_start(uint64_t (*work)(void *argument), void *argument)
{
	struct worker *worker = must(malloc(sizeof(*worker)));
	sigset_t all, original;

	*worker = (struct worker){ .work = work, .argument = argument };
	sem_init(&worker->stop, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &original);
	errno = pthread_create(&worker->thread, NULL, repeat, worker);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	pthread_sigmask(SIG_SETMASK, &original, NULL);
	return worker;
}

void worker_stop(struct worker *worker)
{
	const struct timespec limit = as_timespec(monotonic_ns() + STOP_WITHIN_NS);

	sem_post(&worker->stop);
	if (pthread_clockjoin_np(worker->thread, NULL, CLOCK_MONOTONIC, &limit))
		_exit(EXIT_SUCCESS);
	free(worker);
}
