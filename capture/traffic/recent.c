// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>

#include "recent.h"

bool recent_init(struct recent *table, u32 capacity, size_t item_size)
{
	/* The first serial makes the zeros of an empty head too old. */
	*table = (struct recent){ .items = calloc(capacity, item_size),
				  .heads = calloc(capacity, HEADS_PER_ITEM * sizeof(u32)),
				  .item_size = item_size,
				  .capacity = capacity,
				  .serial = capacity + 1 };
	if (table->items && table->heads)
		return true;
	recent_release(table);
	return false;
}

bool recent_double(struct recent *table)
{
	const size_t start = sizeof(struct recent_item);
	struct recent larger;

	if (!recent_init(&larger, 2 * table->capacity, table->item_size))
		return false;
	for (u32 i = 0; i < table->capacity; i++) {
		const struct recent_item *item = recent_at(table, table->serial + i);

		if (item->key)
			memcpy((u8 *)recent_add(&larger, item->key) + start, item + 1,
			       table->item_size - start);
	}
	recent_release(table);
	*table = larger;
	return true;
}

void recent_release(struct recent *table)
{
	free(table->items);
	free(table->heads);
	*table = (struct recent){};
}
