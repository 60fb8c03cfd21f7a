// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "traversal.h"
#include "packet/icrc.h"
#include "queue/delivery.h"

#define ANY_RANK (~0ull)
#define RANK_AGE ((1ull << FW_RANK_PRIORITY_SHIFT) - 1)

static void try_room(struct fw_traversal *traversal, const struct fw_rule *rule)
{
	if (rule->flags & FW_RULE_DELIVERS &&
	    !fw_queue_has_room(rule->queue, traversal->packet.frame, traversal->dry_run))
		traversal->lacks_room = true;
}

static fw_inline void apply(struct fw_traversal *traversal, const struct fw_rule *rule)
{
	const struct fw_packet *packet = &traversal->packet;

	if (fw_unlikely(traversal->dry_run)) {
		try_room(traversal, rule);
		return;
	}
	fw_hit_counter_add(&traversal->steering->hits, &rule->hits, packet->lane,
			   packet->frame->packets, packet->frame->bytes);
	traversal->has_counted = true;
	if (rule->flags & FW_RULE_DELIVERS && hwcnt_load(&rule->queue->ready))
		fw_queue_deliver(rule->queue, packet, rule->tag);
}

/* A QP's own multicast is neither for that QP nor for the port's counters. */
static fw_inline bool is_hidden(const struct fw_traversal *traversal, const struct fw_rule *rule)
{
	return fw_unlikely(traversal->sender) &&
	       (rule->queue == traversal->sender || rule->flags & FW_RULE_OF_PORT);
}

static void apply_list(struct fw_traversal *traversal, const struct fw_groups *list, u64 last_rank)
{
	const struct fw_rule *rule;
	struct fw_lookup lookup;

	fw_lookup_begin(&lookup, list, &traversal->packet.key, &traversal->known);
	while ((rule = fw_lookup_next(&lookup)))
		for (; rule && rule->rank <= last_rank; rule = hwcnt_load_acquire(&rule->next))
			if (!is_hidden(traversal, rule) &&
			    (fw_likely(!(rule->flags & FW_RULE_WRONG_ICRC)) ||
			     fw_icrc_is_wrong(&traversal->packet)))
				apply(traversal, rule);
}

static fw_inline void apply_matches(struct fw_traversal *traversal,
				    const struct fw_classifier *table, u64 last_rank)
{
	const struct fw_groups *list = hwcnt_load_acquire(&table->list);

	if (list)
		apply_list(traversal, list, last_rank);
}

static const struct fw_rule *find_winner(const struct fw_traversal *traversal,
					 const struct fw_groups *list)
{
	const struct fw_rule *rule, *winner = NULL;
	struct fw_lookup lookup;

	fw_lookup_begin(&lookup, list, &traversal->packet.key, &traversal->known);
	while ((rule = fw_lookup_next(&lookup))) {
		while (rule && is_hidden(traversal, rule))
			rule = hwcnt_load_acquire(&rule->next);
		if (rule && (!winner || rule->rank < winner->rank))
			winner = rule;
	}
	return winner;
}

static bool is_multicast(const struct hwcnt_fields *fields)
{
	if (fields->headers & HWCNT_HDR_DST_MAC)
		return fields->dst_mac[0] & 1;
	return fields->ipv4_dst[0] >> 4 == 0xe || fields->ipv6_dst[0] == 0xff;
}

/* Each subscriber to a group has the same rule. */
static void apply_twins(struct fw_traversal *traversal, const struct fw_rule *winner)
{
	const struct fw_rule *rule = winner;

	if (winner->flags & HWCNT_RULE_DROP || !is_multicast(&traversal->packet.key.outer))
		return;
	while ((rule = hwcnt_load_acquire(&rule->next)) && rule->rank <= (winner->rank | RANK_AGE))
		if (!is_hidden(traversal, rule) && rule->flags & FW_RULE_DELIVERS &&
		    rule->queue != winner->queue)
			apply(traversal, rule);
}

static fw_inline enum hwcnt_verdict bypass(struct fw_traversal *traversal,
					   const struct fw_stages *stages)
{
	const struct fw_groups *trapping = hwcnt_load_acquire(&stages->trapping.list);
	const struct fw_rule *winner = trapping ? find_winner(traversal, trapping) : NULL;
	bool received = traversal->packet.frame->direction == HWCNT_RX;

	/* A DONT_TRAP rule goes ahead of the trapping rules of its priority, whatever their age. */
	apply_matches(traversal, &stages->passing, winner ? winner->rank | RANK_AGE : ANY_RANK);
	if (!winner) {
		if (received)
			apply_matches(traversal, &traversal->steering->defaults, ANY_RANK);
		return HWCNT_PASS;
	}
	apply(traversal, winner);
	if (fw_unlikely(hwcnt_load(&winner->next)))
		apply_twins(traversal, winner);
	if (winner->flags & HWCNT_RULE_DROP || (received && hwcnt_load(&winner->queue->ready)))
		return HWCNT_DROP;
	return HWCNT_PASS;
}

static fw_inline const struct fw_stages *stages_of(const struct fw_traversal *traversal)
{
	return &traversal->steering->stages[traversal->packet.frame->direction];
}

enum hwcnt_verdict fw_steer(struct fw_traversal *traversal)
{
	const struct fw_stages *stages = stages_of(traversal);

	apply_matches(traversal, &stages->counters, ANY_RANK);
	apply_matches(traversal, &traversal->steering->sniffers, ANY_RANK);
	return bypass(traversal, stages);
}

/* Sniffers have seen the frame on its way out. */
void fw_steer_back(struct fw_traversal *traversal, const struct hwcnt_fw_queue *sender)
{
	const struct fw_stages *stages = &traversal->steering->stages[HWCNT_RX];

	traversal->sender = sender;
	apply_matches(traversal, &stages->counters, ANY_RANK);
	bypass(traversal, stages);
}

bool fw_steer_dry(struct fw_traversal *traversal)
{
	traversal->dry_run = ++traversal->steering->dry_runs;
	traversal->lacks_room = false;
	apply_matches(traversal, &traversal->steering->sniffers, ANY_RANK);
	bypass(traversal, stages_of(traversal));
	return !traversal->lacks_room;
}
