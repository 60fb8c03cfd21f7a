/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds what is tracked for a verbs object. A lookup takes no lock and writes nothing, so threads
 * do not slow each other.
 */
#ifndef HWCNT_CALLS_MAP_H
#define HWCNT_CALLS_MAP_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAP_BITS 14

/* An entry never leaves its bucket, so a lookup cannot be led into another. */
struct map_entry {
	_Atomic uint64_t key; /* 0 while it waits to be used again */
	void *_Atomic value;
	struct map_entry *_Atomic next;
};

/* Hidden, or each use would first load its address. */
extern struct map_entry map_buckets[1 << MAP_BITS] __attribute__((visibility("hidden")));

static inline struct map_entry *map_bucket(uint64_t key)
{
	return &map_buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - MAP_BITS)];
}

/* No other thread may remove this very key meanwhile. */
static inline void *map_find(uint64_t key)
{
	struct map_entry *entry = map_bucket(key);

	while (atomic_load_explicit(&entry->key, memory_order_acquire) != key) {
		entry = atomic_load_explicit(&entry->next, memory_order_acquire);
		if (!entry)
			return NULL;
	}
	return atomic_load_explicit(&entry->value, memory_order_relaxed);
}

/* The same for a key that is there. */
static inline void *map_get(uint64_t key)
{
	struct map_entry *entry = map_bucket(key);

	while (atomic_load_explicit(&entry->key, memory_order_acquire) != key)
		entry = atomic_load_explicit(&entry->next, memory_order_acquire);
	return atomic_load_explicit(&entry->value, memory_order_relaxed);
}

static inline uint64_t key_of(const void *object)
{
	return (uintptr_t)object;
}

/* These two are thread-safe for different keys. Adding fails if memory runs out. */
bool map_add(uint64_t key, void *value);
void map_remove(uint64_t key);

#endif
