// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The lock of all that is tracked, and what a fork does to it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "hooks.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int holders_cancel_state;
unsigned int tracking_generation;

/* Files are opened under the lock, and a thread that was cancelled there would keep it. */
void tracking_lock(void)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&mutex);
	holders_cancel_state = cancel_state;
}

void tracking_unlock(void)
{
	int cancel_state = holders_cancel_state;

	pthread_mutex_unlock(&mutex);
	pthread_setcancelstate(cancel_state, NULL);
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
