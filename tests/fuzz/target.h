/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What each target defines, for libFuzzer or for replay.c to call. */
#ifndef TARGET_H
#define TARGET_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                              \
	do {                                                                            \
		if (!(condition)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                        \
		}                                                                       \
	} while (0)

/*
 * Moves up to @wanted bytes off the front of the input, fills up with zeros, and returns how many.
 */
static inline size_t consume(void *to, size_t wanted, const uint8_t **data, size_t *size)
{
	size_t count = wanted < *size ? wanted : *size;

	memset(to, 0, wanted);
	memcpy(to, *data, count);
	*data += count;
	*size -= count;
	return count;
}

#endif
