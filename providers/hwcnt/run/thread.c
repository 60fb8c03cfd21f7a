// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The clock, threads and messages of a library that lives in someone else's process. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "hwcnt_run.h"

u64 run_clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

struct thread_start {
	void *(*function)(void *argument);
	void *argument;
	sem_t is_running;
};

static void *run_thread(void *shared)
{
	struct thread_start *start = shared;
	void *(*function)(void *argument) = start->function;
	void *argument = start->argument;

	sem_post(&start->is_running);
	return function(argument);
}

/*
 * It returns once the thread runs. AddressSanitizer holds its allocator's lock while a thread
 * starts, and a child that is forked then can never allocate.
 */
int run_start_thread(void *(*function)(void *argument), void *argument)
{
	struct thread_start start = { .function = function, .argument = argument };
	sigset_t all, previous;
	pthread_t thread;
	int error;

	/* The program's signals are not for this thread. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	sem_init(&start.is_running, 0, 0);
	error = pthread_create(&thread, NULL, run_thread, &start);
	if (!error) {
		pthread_detach(thread);
		while (sem_wait(&start.is_running) && errno == EINTR)
			continue;
	}
	sem_destroy(&start.is_running);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return error;
}

void run_complain(const char *format, ...)
{
	char cause[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	dprintf(STDERR_FILENO, "hwcnt: %s\n", cause);
}
