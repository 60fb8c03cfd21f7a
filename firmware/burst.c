// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * In a large table a frame waits for memory three times over: for its bucket, its rule and its
 * count. For a burst, each is asked for ahead of time, so that the waits overlap.
 */
#include "device.h"
#include "parser.h"

/* A smaller group stays in the CPU's own cache. */
#define MIN_BUCKETS 1024
#define MAX_GROUPS 2

static u32 find_large_groups(const struct fw_stages *stages,
			     const struct fw_group *large[MAX_GROUPS])
{
	const struct fw_classifier *tables[] = { &stages->counters, &stages->passing,
						 &stages->trapping };
	u32 count = 0;

	for (u32 i = 0; i < FW_ARRAY_SIZE(tables); i++) {
		const struct fw_groups *list = fw_load_acquire(&tables[i]->list);

		for (u32 j = 0; list && j < list->count && count < MAX_GROUPS; j++)
			if (list->groups[j]->bucket_mask >= MIN_BUCKETS)
				large[count++] = list->groups[j];
	}
	return count;
}

static void fetch_ahead(const struct fw_group **groups, u32 group_count, u32 lane,
			const struct hwcnt_frame *frames, u32 count)
{
	union {
		u64 hash;
		const struct fw_rule *rule;
	} hints[MAX_GROUPS][HWCNT_MAX_BURST];
	struct hwcnt_layout layout;
	struct fw_search search;
	union hwcnt_key key;

	for (u32 i = 0; i < count; i++) {
		fw_parse(&frames[i], &key, &layout);
		for (u32 g = 0; g < group_count; g++) {
			hints[g][i].hash = fw_group_hash(groups[g], &key);
			__builtin_prefetch(
				&groups[g]->buckets[hints[g][i].hash & groups[g]->bucket_mask]);
		}
	}
	for (u32 g = 0; g < group_count; g++) {
		for (u32 i = 0; i < count; i++) {
			const struct fw_rule *rule;

			fw_search_begin(&search, groups[g], hints[g][i].hash);
			rule = hints[g][i].rule = fw_search_next(&search);
			if (!rule)
				continue;
			__builtin_prefetch(&rule->rank);
			__builtin_prefetch(&rule->value[1]);
		}
		for (u32 i = 0; i < count; i++)
			if (hints[g][i].rule)
				__builtin_prefetch(fw_tally_cell(&hints[g][i].rule->tally, lane),
						   1);
	}
}

void hwcnt_fw_process_burst(struct hwcnt_fw *fw, u32 lane, const struct hwcnt_frame *frames,
			    u32 count)
{
	const struct fw_group *large[MAX_GROUPS];
	u32 large_count = find_large_groups(&fw->stages[frames->direction], large);

	if (large_count)
		fetch_ahead(large, large_count, lane, frames, count);
	for (u32 i = 0; i < count; i++)
		hwcnt_fw_process(fw, lane, &frames[i]);
}
