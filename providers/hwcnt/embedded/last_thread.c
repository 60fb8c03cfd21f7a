// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A program whose main thread calls pthread_exit() ends with its last thread. The device's threads
 * would keep it for ever, and take none of its signals. So they are counted, and one more ends the
 * process once no others are left. The linker sends all of this library's pthread_create() here.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "embedded.h"

/* The end of another's thread gives no event to wait for. */
#define LOOK_AGAIN_US 20000
/* As proc(5) numbers those of the file "stat". */
#define NAME_FIELD 2
#define THREADS_FIELD 20

__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;

struct thread_start {
	void *(*function)(void *argument);
	void *argument;
};

/* Only the main thread has a value. */
static pthread_key_t main_key;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* A thread counts itself, so this is never more than there are. */
static int own_threads;
static bool has_main_ended;
static bool is_watched;

/* The main thread stays as a zombie, once it has run the program's destructors too. */
static bool has_only_own_threads(void)
{
	int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
	char text[512] = "";
	const char *field;

	if (file < 0)
		return false;
	field = read(file, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	close(file);
	if (!field || field[2] != 'Z')
		return false;
	for (int i = NAME_FIELD; i < THREADS_FIELD && field; i++)
		field = strchr(field + 1, ' ');
	return field && strtol(field, NULL, 10) == own_threads + 1;
}

static void *await_last_thread(void *unused)
{
	bool is_over = false;

	while (!is_over) {
		usleep(LOOK_AGAIN_US);
		pthread_mutex_lock(&lock);
		is_over = has_only_own_threads();
		pthread_mutex_unlock(&lock);
	}
	exit(EXIT_SUCCESS);
}

static void note(int new_threads, bool is_end_of_main)
{
	bool starts_watch;

	pthread_mutex_lock(&lock);
	own_threads += new_threads;
	has_main_ended |= is_end_of_main;
	starts_watch = has_main_ended && own_threads && !is_watched;
	is_watched |= starts_watch;
	pthread_mutex_unlock(&lock);
	if (starts_watch && run_start_thread(await_last_thread, NULL))
		run_complain("cannot start a thread, so the process will outlive its last one");
}

static void *run_counted(void *allocated)
{
	struct thread_start start = *(struct thread_start *)allocated;
	void *result;

	free(allocated);
	note(1, false);
	result = start.function(start.argument);
	note(-1, false);
	return result;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*function)(void *argument), void *argument)
{
	struct thread_start *start = malloc(sizeof(*start));
	int error;

	if (!start)
		return EAGAIN;
	*start = (struct thread_start){ function, argument };
	error = __real_pthread_create(thread, attributes, run_counted, start);
	if (error)
		free(start);
	return error;
}

static void end_main(void *unused)
{
	note(0, true);
}

/* Also in a forked child, whose only thread is its main one. */
static void start_counting(void)
{
	lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	own_threads = 0;
	has_main_ended = is_watched = false;
	pthread_setspecific(main_key, &main_key);
}

/* First, so that in a child this runs before the handler that starts the device's threads again. */
__attribute__((constructor(101))) static void watch_main_thread(void)
{
	if (pthread_key_create(&main_key, end_main))
		return;
	pthread_setspecific(main_key, &main_key);
	pthread_atfork(NULL, NULL, start_counting);
}
