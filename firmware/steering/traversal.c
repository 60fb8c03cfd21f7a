// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "traversal.h"
#include "lookup.h"
#include "packet/icrc.h"
#include "queue/delivery.h"

static fw_inline u8 flags_of(const struct fw_rule *rule)
{
	return hwcnt_load(&rule->flags);
}

static void try_room(struct fw_traversal *traversal, const struct fw_rule *rule)
{
	if (flags_of(rule) & FW_RULE_DELIVERS &&
	    !fw_queue_has_room(rule->queue, traversal->packet.frame, traversal->dry_run))
		traversal->lacks_room = true;
}

static fw_inline void count(struct fw_traversal *traversal, const struct fw_rule *rule)
{
	const struct fw_packet *packet = &traversal->packet;

	fw_hit_counter_add(&traversal->steering->hits, &rule->hits, packet->lane,
			   packet->frame->packets, packet->frame->bytes);
	traversal->has_counted = true;
}

/* Most rules of most frames take this way, which has no call. */
static fw_inline bool only_counts(const struct fw_traversal *traversal, const struct fw_rule *rule)
{
	return fw_likely(!traversal->dry_run && !traversal->is_copy && fw_rule_only_counts(rule));
}

static fw_inline void apply(struct fw_traversal *traversal, const struct fw_rule *rule)
{
	const struct fw_packet *packet = &traversal->packet;

	if (fw_unlikely(traversal->dry_run)) {
		try_room(traversal, rule);
		return;
	}
	count(traversal, rule);
	if (flags_of(rule) & FW_RULE_DELIVERS && hwcnt_load(&rule->queue->ready))
		fw_queue_deliver(rule->queue, packet, rule->tag);
}

/* A QP's own multicast is neither for that QP nor for the port's counters. */
static fw_inline bool is_hidden(const struct fw_traversal *traversal, const struct fw_rule *rule)
{
	if (fw_likely(!traversal->is_copy))
		return false;
	return flags_of(rule) & FW_RULE_OF_PORT ||
	       (traversal->sender && rule->queue == traversal->sender);
}

void fw_apply_chain(struct fw_traversal *traversal, const struct fw_rule *first)
{
	for (const struct fw_rule *rule = first; rule; rule = fw_rule_next_duplicate(rule))
		if (!is_hidden(traversal, rule) &&
		    (fw_likely(!(flags_of(rule) & FW_RULE_WRONG_ICRC)) ||
		     fw_icrc_is_wrong(&traversal->packet)))
			apply(traversal, rule);
}

static void apply_tree(struct fw_traversal *traversal, unsigned long root, u64 bound)
{
	struct fw_lookup lookup fw_uninitialized;
	const struct fw_rule *first;

	fw_lookup_begin(&lookup, root, &traversal->packet.key, traversal->hidden, bound);
	while ((first = fw_lookup_next(&lookup))) {
		if (only_counts(traversal, first))
			count(traversal, first);
		else
			fw_apply_chain(traversal, first);
	}
}

static fw_inline void apply_matches(struct fw_traversal *traversal,
				    const struct fw_classifier *table, u64 bound)
{
	unsigned long root = hwcnt_load_acquire(&table->tree.root);

	if (root)
		apply_tree(traversal, root, bound);
}

static const struct fw_rule *find_winner(const struct fw_traversal *traversal, unsigned long root)
{
	struct fw_lookup lookup fw_uninitialized;
	const struct fw_rule *rule, *winner = NULL;

	fw_lookup_begin(&lookup, root, &traversal->packet.key, traversal->hidden, FW_ANY_RANK);
	while ((rule = fw_lookup_next(&lookup))) {
		while (rule && is_hidden(traversal, rule))
			rule = fw_rule_next_duplicate(rule);
		if (rule && rule->rank < lookup.bound) {
			winner = rule;
			fw_lookup_beat(&lookup, winner);
		}
	}
	return winner;
}

static bool is_multicast(const struct hwcnt_fields *fields)
{
	if (fields->headers & HWCNT_HDR_DST_MAC)
		return fields->dst_mac[0] & 1;
	return fields->ipv4_dst[0] >> 4 == 0xe || fields->ipv6_dst[0] == 0xff;
}

static fw_inline bool takes_frames(const struct fw_rule *rule)
{
	return flags_of(rule) & FW_RULE_DELIVERS && hwcnt_load(&rule->queue->ready);
}

/* Each subscriber to a group has the same rule. Returns whether one of them takes the frame. */
static bool apply_duplicates(struct fw_traversal *traversal, const struct fw_rule *winner)
{
	const struct fw_rule *rule = winner;
	bool is_taken = false;

	if (!is_multicast(&traversal->packet.key.outer))
		return false;
	while ((rule = fw_rule_next_duplicate(rule))) {
		if (is_hidden(traversal, rule) || !(flags_of(rule) & FW_RULE_DELIVERS) ||
		    flags_of(rule) & FW_RULE_REPEATS || rule->queue == winner->queue)
			continue;
		apply(traversal, rule);
		is_taken |= takes_frames(rule);
	}
	return is_taken;
}

bool fw_apply_winner(struct fw_traversal *traversal, const struct fw_rule *winner)
{
	apply(traversal, winner);
	if (flags_of(winner) & HWCNT_RULE_DROP)
		return true;
	return (fw_rule_is_duplicated(winner) && apply_duplicates(traversal, winner)) ||
	       takes_frames(winner);
}

static fw_inline enum hwcnt_frame_verdict bypass(struct fw_traversal *traversal,
						 const struct fw_stages *stages)
{
	unsigned long trapping = hwcnt_load_acquire(&stages->trapping.tree.root);
	const struct fw_rule *winner = trapping ? find_winner(traversal, trapping) : NULL;

	apply_matches(traversal, &stages->passing, fw_passing_bound(winner));
	if (winner && only_counts(traversal, winner)) {
		count(traversal, winner);
		return flags_of(winner) & HWCNT_RULE_DROP ? HWCNT_DROP : HWCNT_PASS;
	}
	if (winner)
		return fw_apply_winner(traversal, winner) ? HWCNT_DROP : HWCNT_PASS;
	if (traversal->packet.frame->direction == HWCNT_RX)
		apply_matches(traversal, &traversal->steering->defaults, FW_ANY_RANK);
	return HWCNT_PASS;
}

static fw_inline const struct fw_stages *stages_of(const struct fw_traversal *traversal)
{
	return &traversal->steering->stages[traversal->packet.frame->direction];
}

enum hwcnt_frame_verdict fw_steer(struct fw_traversal *traversal)
{
	const struct fw_stages *stages = stages_of(traversal);

	apply_matches(traversal, &stages->counters, FW_ANY_RANK);
	apply_matches(traversal, &traversal->steering->sniffers, FW_ANY_RANK);
	return bypass(traversal, stages);
}

/* Sniffers have seen the frame on its way out. */
void fw_steer_back(struct fw_traversal *traversal, const struct hwcnt_fw_queue *sender)
{
	const struct fw_stages *stages = &traversal->steering->stages[HWCNT_RX];

	traversal->sender = sender;
	traversal->is_copy = true;
	apply_matches(traversal, &stages->counters, FW_ANY_RANK);
	bypass(traversal, stages);
}

bool fw_steer_copy(struct fw_traversal *traversal)
{
	const struct fw_rule *winner;
	unsigned long trapping;

	traversal->is_copy = true;
	if (fw_steer(traversal) == HWCNT_PASS)
		return false;
	/* A flow that traps gives the same verdict. */
	trapping = hwcnt_load_acquire(&stages_of(traversal)->trapping.tree.root);
	winner = trapping ? find_winner(traversal, trapping) : NULL;
	return winner && flags_of(winner) & HWCNT_RULE_DROP;
}

bool fw_steer_dry(struct fw_traversal *traversal)
{
	traversal->dry_run = ++traversal->steering->dry_runs;
	traversal->lacks_room = false;
	apply_matches(traversal, &traversal->steering->sniffers, FW_ANY_RANK);
	bypass(traversal, stages_of(traversal));
	return !traversal->lacks_room;
}
