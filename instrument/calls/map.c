// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#include "map.h"

/* The key of an entry whose value is being set. */
#define RESERVED UINT64_MAX

struct map_entry map_buckets[1 << MAP_BITS];

bool map_add(uint64_t key, void *value)
{
	struct map_entry *bucket = map_bucket(key), *entry, *next;

	for (entry = bucket; entry; entry = entry->next) {
		uint64_t unused = 0;

		if (!entry->key && atomic_compare_exchange_strong(&entry->key, &unused, RESERVED)) {
			entry->value = value;
			entry->key = key;
			return true;
		}
	}
	entry = malloc(sizeof(*entry));
	if (!entry)
		return false;
	atomic_init(&entry->key, key);
	atomic_init(&entry->value, value);
	next = bucket->next;
	do
		entry->next = next;
	while (!atomic_compare_exchange_weak(&bucket->next, &next, entry));
	return true;
}

void map_remove(uint64_t key)
{
	for (struct map_entry *entry = map_bucket(key); entry; entry = entry->next) {
		if (entry->key == key) {
			entry->key = 0;
			return;
		}
	}
}
