// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The packet path: takes a frame through the stages of its direction. */
#include "device.h"
#include "icrc.h"
#include "parser.h"
#include "roce.h"

#define ANY_RANK (~0ull)
#define RANK_AGE ((1ull << FW_RANK_PRIORITY_SHIFT) - 1)

static fw_inline void count(const struct fw_passage *passage, const struct fw_rule *rule)
{
	fw_tally_add(&passage->fw->tallies, &rule->tally, passage->lane, passage->frame->packets,
		     passage->frame->bytes);
	fw_refresh_arm(&passage->fw->refresh);
}

static void count_groups(const struct fw_passage *passage, const struct fw_classifier *table,
			 u64 last_rank)
{
	const struct fw_group *group;

	fw_for_each_group(group, table) {
		const struct fw_rule *rule = fw_group_lookup(group, &passage->key);

		for (; rule && rule->rank <= last_rank; rule = fw_load_acquire(&rule->next))
			if (fw_likely(!(rule->flags & FW_RULE_WRONG_ICRC)) ||
			    fw_icrc_is_wrong(passage))
				count(passage, rule);
	}
}

static fw_inline void count_matches(const struct fw_passage *passage,
				    const struct fw_classifier *table, u64 last_rank)
{
	if (fw_load(&table->groups))
		count_groups(passage, table, last_rank);
}

static const struct fw_rule *find_winner(const struct fw_passage *passage,
					 const struct fw_classifier *table)
{
	const struct fw_rule *winner = NULL;
	const struct fw_group *group;

	fw_for_each_group(group, table) {
		const struct fw_rule *rule = fw_group_lookup(group, &passage->key);

		if (rule && (!winner || rule->rank < winner->rank))
			winner = rule;
	}
	return winner;
}

static enum hwcnt_verdict bypass(const struct fw_passage *passage, const struct fw_stages *stages)
{
	const struct fw_rule *winner = find_winner(passage, &stages->trapping);
	bool received = passage->frame->direction == HWCNT_RX;

	/* A DONT_TRAP rule goes ahead of the trapping rules of its priority, whatever their age. */
	count_matches(passage, &stages->passing, winner ? winner->rank | RANK_AGE : ANY_RANK);
	if (!winner) {
		if (received)
			count_matches(passage, &passage->fw->defaults, ANY_RANK);
		return HWCNT_PASS;
	}
	count(passage, winner);
	if (winner->flags & HWCNT_RULE_DROP || (received && fw_load(&winner->queue->ready)))
		return HWCNT_DROP;
	return HWCNT_PASS;
}

enum hwcnt_verdict hwcnt_fw_process(struct hwcnt_fw *fw, u32 lane, const struct hwcnt_frame *frame)
{
	const struct fw_stages *stages = &fw->stages[frame->direction];
	struct fw_passage passage;
	enum hwcnt_verdict verdict;
	bool is_roce;

	passage.fw = fw;
	passage.frame = frame;
	passage.lane = lane;
	fw_parse(frame, &passage.key, &passage.layout);
	is_roce = fw_is_roce(&passage);
	if (is_roce)
		fw_port_count(&passage);

	count_matches(&passage, &stages->counters, ANY_RANK);
	count_matches(&passage, &fw->sniffers, ANY_RANK);
	verdict = bypass(&passage, stages);
	return is_roce && fw->congestion.template ? fw_congestion_process(&passage, verdict) :
						    verdict;
}
