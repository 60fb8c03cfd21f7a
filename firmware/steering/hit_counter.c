// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hit_counter.h"

struct fw_block {
	struct fw_cell *cells;
	u64 scanned_changes;
	u32 used;
	u32 first_vacancy;
	struct fw_hit_counter *counters[FW_BLOCK_COUNTERS];
};

int fw_hit_pool_init(struct fw_hit_pool *pool, u32 lanes)
{
	pool->lanes = lanes;
	pool->changes = fw_alloc(lanes * sizeof(*pool->changes));
	return pool->changes ? 0 : -ENOMEM;
}

void fw_hit_pool_destroy(struct fw_hit_pool *pool)
{
	fw_free(pool->changes);
}

static u64 sum_changes(const struct fw_hit_pool *pool, u32 number)
{
	u64 changes = 0;

	for (u32 lane = 0; lane < pool->lanes; lane++)
		changes += hwcnt_load_acquire(&pool->changes[lane][number]);
	return changes;
}

static struct fw_block *create_block(const struct fw_hit_pool *pool, u32 number)
{
	struct fw_block *block = fw_alloc(sizeof(*block));

	if (!block)
		return NULL;
	block->cells = fw_alloc(sizeof(*block->cells) * FW_BLOCK_COUNTERS * pool->lanes);
	if (!block->cells) {
		fw_free(block);
		return NULL;
	}
	block->scanned_changes = sum_changes(pool, number);
	return block;
}

int fw_hit_counter_alloc(struct fw_hit_pool *pool, struct fw_hit_counter *counter)
{
	u32 number = pool->first_vacancy;
	struct fw_block *block;
	u32 slot;

	while (number < FW_MAX_BLOCKS && pool->blocks[number] &&
	       pool->blocks[number]->used == FW_BLOCK_COUNTERS)
		number++;
	pool->first_vacancy = number;
	if (number == FW_MAX_BLOCKS)
		return -ENOSPC;

	if (!pool->blocks[number])
		pool->blocks[number] = create_block(pool, number);
	block = pool->blocks[number];
	if (!block)
		return -ENOMEM;

	for (slot = block->first_vacancy; block->counters[slot]; slot++)
		;
	block->first_vacancy = slot + 1;
	block->counters[slot] = counter;
	block->used++;
	*counter = (struct fw_hit_counter){ .cells = &block->cells[slot],
					    .block = number,
					    .slot = slot };
	return 0;
}

void fw_hit_counter_free(struct fw_hit_pool *pool, struct fw_hit_counter *counter)
{
	struct fw_block *block = pool->blocks[counter->block];

	pool->first_vacancy = fw_min(pool->first_vacancy, counter->block);
	if (!--block->used) {
		pool->blocks[counter->block] = NULL;
		fw_free(block->cells);
		fw_free(block);
		return;
	}
	block->first_vacancy = fw_min(block->first_vacancy, counter->slot);
	block->counters[counter->slot] = NULL;
	for (size_t lane = 0; lane < pool->lanes; lane++)
		counter->cells[lane * FW_BLOCK_COUNTERS] = (struct fw_cell){};
}

struct fw_traffic fw_hit_counter_read(const struct fw_hit_pool *pool,
				      const struct fw_hit_counter *counter)
{
	struct fw_traffic sum = {};

	for (size_t lane = 0; lane < pool->lanes; lane++) {
		struct fw_traffic part = fw_cell_read(&counter->cells[lane * FW_BLOCK_COUNTERS]);

		sum.packets += part.packets;
		sum.bytes += part.bytes;
	}
	return sum;
}

bool fw_hit_pool_scan(struct fw_hit_pool *pool, u32 number,
		      void (*visit)(struct fw_hit_counter *counter, void *argument), void *argument)
{
	struct fw_block *block = pool->blocks[number];
	u64 changes = block ? sum_changes(pool, number) : 0;

	if (!block || changes == block->scanned_changes)
		return false;
	block->scanned_changes = changes;
	for (u32 slot = 0; slot < FW_BLOCK_COUNTERS; slot++)
		if (block->counters[slot])
			visit(block->counters[slot], argument);
	return true;
}
