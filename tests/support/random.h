/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Seeded numbers, so that a failure repeats. HWCNT_TEST_SEED chooses another sequence. */
#ifndef RANDOM_H
#define RANDOM_H

#include <stdint.h>
#include <stdlib.h>

static inline void random_seed(void)
{
	const char *seed = getenv("HWCNT_TEST_SEED");

	srand48(seed ? strtol(seed, NULL, 0) : 1);
}

static inline uint32_t random_bits(void)
{
	return mrand48();
}

static inline uint32_t random_below(uint32_t limit)
{
	return random_bits() % limit;
}

#endif
