// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The lock of all that is tracked, and what a fork does to it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "hooks.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
unsigned int tracking_generation;

void tracking_lock(void)
{
	pthread_mutex_lock(&mutex);
}

void tracking_unlock(void)
{
	pthread_mutex_unlock(&mutex);
}

/* Most children only execute a program, so each object waits until it is used. */
static void start_child(void)
{
	tracking_generation++;
	tracking_unlock();
}

static void prepare(void)
{
	lock_prepare();
	pthread_atfork(tracking_lock, tracking_unlock, start_child);
}

void prepare_tracking(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, prepare);
}

bool is_code(const void *address)
{
	Dl_info unused;

	return address && dladdr(address, &unused);
}

void *allocate_lines(size_t size)
{
	void *lines = aligned_alloc(CACHE_LINE, size);

	return lines ? memset(lines, 0, size) : NULL;
}
