// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>

#include "failing.h"

static _Thread_local unsigned int countdown, failures;
static _Thread_local bool has_failed;

void fail_allocation(unsigned int count)
{
	countdown = count;
	has_failed = false;
}

bool allocation_has_failed(void)
{
	countdown = 0;
	return has_failed;
}

unsigned int failed_allocations(void)
{
	return failures;
}

static bool is_to_fail(void)
{
	if (!countdown || --countdown)
		return false;
	has_failed = true;
	failures++;
	errno = ENOMEM;
	return true;
}

#define WRAP(type, name, failure, parameters, arguments)                   \
	type __real_##name parameters;                                     \
	type __wrap_##name parameters;                                     \
	type __wrap_##name parameters                                      \
	{                                                                  \
		return is_to_fail() ? (failure) : __real_##name arguments; \
	}

/* clang-format off */
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(int, posix_memalign, ENOMEM, (void **to, size_t unit, size_t size), (to, unit, size))
WRAP(void *, mmap, MAP_FAILED, (void *at, size_t size, int access, int flags, int fd, off_t from),
     (at, size, access, flags, fd, from))
/* clang-format on */
