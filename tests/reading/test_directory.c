// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The listings that a reader keeps, on a file system that the kernel fills. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "sources/directory.h"

/* The reader remembers nothing of a directory that changed more recently than this. */
#define SETTLING_US 1200000

static size_t count_threads(struct listing *listing)
{
	int fd = directory_open(AT_FDCWD, "/proc/self/task", listing);

	assert_true(fd >= 0);
	close(fd);
	return argz_count(listing->names, listing->size);
}

static void *wait_at(void *barrier)
{
	pthread_barrier_wait(barrier);
	return NULL;
}

/* A thread appears in /proc as a port does in sysfs: the times of the parent stay as they are. */
static void test_a_late_subdirectory_is_listed(void **state)
{
	struct listing listing = {};
	pthread_barrier_t barrier;
	pthread_t thread;
	size_t before, after;

	count_threads(&listing);
	usleep(SETTLING_US);
	before = count_threads(&listing);

	assert_int_equal(pthread_barrier_init(&barrier, NULL, 2), 0);
	assert_int_equal(pthread_create(&thread, NULL, wait_at, &barrier), 0);
	after = count_threads(&listing);
	pthread_barrier_wait(&barrier);
	pthread_join(thread, NULL);
	pthread_barrier_destroy(&barrier);
	free(listing.names);
	/* A sanitizer may start a thread of its own too. */
	assert_true(after > before);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_late_subdirectory_is_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
