/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A table of the items that were added last. Its keys are seeded hashes, so that no input can make
 * its chains long. The oldest item goes first, so what it holds does not depend on the seed.
 */
#ifndef TRAFFIC_RECENT_H
#define TRAFFIC_RECENT_H

#include <stdbool.h>
#include <stddef.h>

#include <hwcnt/types.h>

#define HEADS_PER_ITEM 4

/* The start of each item. */
struct recent_item {
	u64 key;
	u32 serial;
	u32 older; /* the serial of the next in its chain */
};

struct recent {
	u8 *items; /* a ring, by serial */
	u32 *heads;
	size_t item_size;
	u32 capacity; /* a power of two */
	u32 serial; /* of the next item */
};

/* These two return false if memory runs out. */
bool recent_init(struct recent *table, u32 capacity, size_t item_size);
bool recent_double(struct recent *table);
void recent_release(struct recent *table);

static inline struct recent_item *recent_at(const struct recent *table, u32 serial)
{
	return (void *)(table->items + (serial & (table->capacity - 1)) * table->item_size);
}

static inline u32 *recent_head(const struct recent *table, u64 key)
{
	return &table->heads[key & (table->capacity * HEADS_PER_ITEM - 1)];
}

/* The newest with @key, or the next older than @after. */
static inline void *recent_find(const struct recent *table, u64 key,
				const struct recent_item *after)
{
	u32 serial = after ? after->older : *recent_head(table, key);
	u32 age = after ? table->serial - after->serial : 0;

	/* Serials wrap, so a chain also ends where it stops getting older. */
	while (table->serial - serial > age && table->serial - serial <= table->capacity) {
		struct recent_item *item = recent_at(table, serial);

		if (item->key == key)
			return item;
		age = table->serial - serial;
		serial = item->older;
	}
	return NULL;
}

/* Takes the place of the oldest. The caller fills in the rest. */
static inline void *recent_add(struct recent *table, u64 key)
{
	struct recent_item *item = recent_at(table, table->serial);
	u32 *head = recent_head(table, key);

	*item = (struct recent_item){ key, table->serial, *head };
	*head = table->serial++;
	__builtin_prefetch(recent_at(table, table->serial + 4), 1);
	return item;
}

#endif
