// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Indirection tables, which lead from a hash to a work queue. */
#include <stdlib.h>

#include "rss.h"

static void add_member(struct hwcnt_table *table, struct hwcnt_wq *wq)
{
	for (u32 i = 0; i < table->nmembers; i++)
		if (table->members[i] == wq)
			return;
	table->members[table->nmembers++] = wq;
	wq->tables++;
}

struct ibv_rwq_ind_table *hwcnt_create_table(struct ibv_context *context,
					     struct ibv_rwq_ind_table_init_attr *attr)
{
	atomic_uint *count = &to_context(context)->ntables;
	struct hwcnt_table *table;
	size_t size;

	if (attr->comp_mask)
		return fail_with(EOPNOTSUPP);
	if (attr->log_ind_tbl_size > HWCNT_MAX_LOG_TABLE_SIZE || !attr->ind_tbl)
		return fail_with(EINVAL);
	size = (size_t)1 << attr->log_ind_tbl_size;
	for (size_t i = 0; i < size; i++)
		if (!attr->ind_tbl[i] || attr->ind_tbl[i]->context != context)
			return fail_with(EINVAL);
	table = calloc(1, sizeof(*table) + 2 * size * sizeof(struct hwcnt_wq *));
	if (!table)
		return NULL;
	if (++*count > HWCNT_MAX_TABLES) {
		--*count;
		free(table);
		return fail_with(ENOSPC);
	}

	table->ibv.context = context;
	table->size = size;
	table->members = table->entries + size;
	for (size_t i = 0; i < size; i++) {
		table->entries[i] = to_wq(attr->ind_tbl[i]);
		add_member(table, table->entries[i]);
	}
	return &table->ibv;
}

int hwcnt_destroy_table(struct ibv_rwq_ind_table *ibv)
{
	struct hwcnt_table *table = (struct hwcnt_table *)ibv;

	if (table->users)
		return EBUSY;
	for (u32 i = 0; i < table->nmembers; i++)
		table->members[i]->tables--;
	to_context(ibv->context)->ntables--;
	free(table);
	return 0;
}
