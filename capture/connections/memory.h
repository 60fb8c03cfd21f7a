/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Allocations for an analysis. A failure is noted, and spoils the whole result. */
#ifndef CONNECTIONS_MEMORY_H
#define CONNECTIONS_MEMORY_H

#include <stdlib.h>
#include <string.h>

#include <hwcnt/types.h>

#include "util/array.h"

struct memory {
	size_t spare; /* what all connections together may still take for their pasts */
	bool has_run_out;
};

static inline void *memory_check(struct memory *memory, void *allocated)
{
	memory->has_run_out |= !allocated;
	return allocated;
}

static inline bool memory_spend(struct memory *memory, size_t size)
{
	if (size > memory->spare)
		return false;
	memory->spare -= size;
	return true;
}

static inline bool make_room(struct memory *memory, void **array, u32 count, size_t size)
{
	bool has_room = array_make_room(array, count, size);

	memory->has_run_out |= !has_room;
	return has_room;
}

/* For one more element of a LIST_OF(). */
#define MAKE_ROOM(memory, list)                                   \
	make_room(memory, (void **)&(list)->items, (list)->count, \
		  sizeof(__typeof__(*(list)->items)))

#define LIST_OF(type)                    \
	struct {                         \
		__typeof__(type) *items; \
		u32 count;               \
	}

#endif
