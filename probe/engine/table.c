// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "table.h"

struct table_entry {
	struct table_key key;
	uint32_t number;
	UT_hash_handle hh;
};

uint32_t table_find(const struct table *table, struct table_key key)
{
	struct table_entry *entry;

	HASH_FIND(hh, table->entries, &key, sizeof(key), entry);
	return entry ? entry->number : UINT32_MAX;
}

uint32_t table_number(struct table *table, struct table_key key)
{
	uint32_t known = table_find(table, key);
	struct table_entry *entry;

	if (known != UINT32_MAX)
		return known;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return UINT32_MAX;
	entry->key = key;
	entry->number = table->count;
	HASH_ADD(hh, table->entries, key, sizeof(key), entry);
	if (!entry->hh.tbl) {
		free(entry);
		return UINT32_MAX;
	}
	return table->count++;
}

void table_list(const struct table *table, struct table_key *keys)
{
	for (const struct table_entry *entry = table->entries; entry; entry = entry->hh.next)
		keys[entry->number] = entry->key;
}

void table_free(struct table *table)
{
	struct table_entry *entry = table->entries, *next;

	HASH_CLEAR(hh, table->entries);
	for (; entry; entry = next) {
		next = entry->hh.next;
		free(entry);
	}
	table->count = 0;
}
