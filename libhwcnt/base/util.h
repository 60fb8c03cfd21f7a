/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_UTIL_H
#define HWCNT_UTIL_H

#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/array.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define BIT(number) (1u << (number))
#define NS_PER_MS 1000000ull
#define NS_PER_S 1000000000ull

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Also takes the shell's extended patterns, such as @(one|other). */
static inline bool extended_glob_matches(const char *glob, const char *text)
{
	return !fnmatch(glob, text, FNM_EXTMATCH);
}

#define FOR_EACH(element, array, count)                                                           \
	for (__typeof__(*(array)) *(element) = (array); (count) && (element) < (array) + (count); \
	     (element)++)

#endif
