/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Numbers keys from 0, in the order in which they are first met. */
#ifndef HWCNT_PROBE_TABLE_H
#define HWCNT_PROBE_TABLE_H

#include <stdbool.h>
#include <stdint.h>

struct table_key {
	uint32_t words[4];
};

struct table {
	struct table_entry *entries;
	uint32_t count;
};

/* UINT32_MAX if @key is not there. */
uint32_t table_find(const struct table *table, struct table_key key);
/* Adds @key if it is new. UINT32_MAX if memory runs out. */
uint32_t table_number(struct table *table, struct table_key key);
/* Puts each key at its number in @keys. */
void table_list(const struct table *table, struct table_key *keys);
void table_free(struct table *table);

#endif
