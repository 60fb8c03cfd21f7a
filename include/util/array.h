/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Arrays that grow. The room of one is its count, rounded up to a power of two. */
#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline bool array_is_full(size_t count)
{
	return !(count & (count - 1));
}

/* For one more element. Returns false if memory runs out. The elements may move. */
static inline bool array_make_room(void **array, size_t count, size_t size)
{
	void *grown;

	if (!array_is_full(count))
		return true;
	grown = reallocarray(*array, count ? 2 * count : 1, size);
	if (grown)
		*array = grown;
	return grown;
}

static inline void *array_append(void **array, size_t *count, size_t size)
{
	if (!array_make_room(array, *count, size))
		return NULL;
	return memset((char *)*array + (*count)++ * size, 0, size);
}

/* Returns a new, zeroed element, or NULL. Earlier elements may move. */
#define APPEND(array, count) \
	((__typeof__(array))array_append((void **)&(array), &(count), sizeof(*(array))))

#endif
