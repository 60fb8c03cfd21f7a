/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One packet's way through the tables. All of this is in the packet path. */
#ifndef FW_TRAVERSAL_H
#define FW_TRAVERSAL_H

#include "packet/parser.h"
#include "queue/queue.h"
#include "tables.h"

struct fw_traversal {
	struct fw_steering *steering;
	const struct hwcnt_fw_queue *sender; /* of a frame that is looped back, or NULL */
	u64 dry_run; /* if not 0, nothing is counted or delivered, and only lacks_room is set */
	u8 hidden; /* FW_RULE_UNCOMMON if the key has only the common words, else 0 */
	bool is_copy; /* of a frame that the port's counters have had, or are not to have */
	bool lacks_room;
	bool has_counted;
	struct fw_packet packet;
};

static fw_inline void fw_traversal_begin(struct fw_traversal *traversal,
					 struct fw_steering *steering, u32 lane,
					 const struct hwcnt_frame *frame)
{
	fw_assert_packet_path();
	traversal->steering = steering;
	traversal->sender = NULL;
	traversal->is_copy = false;
	traversal->dry_run = 0;
	traversal->has_counted = false;
	/* A rule that needs what is left out can only be newer than the frame. */
	traversal->hidden = fw_packet_parse(&traversal->packet, lane, frame,
					    hwcnt_load(&steering->uncommon_rules)) ?
				    FW_RULE_UNCOMMON :
				    0;
}

/* A traversal that has begun is given to one of these. */
enum hwcnt_frame_verdict fw_steer(struct fw_traversal *traversal);
/* For a multicast that @sender has sent, and other queues are to receive. */
void fw_steer_back(struct fw_traversal *traversal, const struct hwcnt_fw_queue *sender);
/* For a frame that the port has counted elsewhere. Returns true if a DROP rule wins. */
bool fw_steer_copy(struct fw_traversal *traversal);
/* In lane 0. Counts nothing. Whether no ring would lose the frame if it came now. */
bool fw_steer_dry(struct fw_traversal *traversal);

/* The steps of those, for a caller that finds the rules by itself. */

/* A DONT_TRAP rule goes ahead of the trapping rules of its priority, whatever their age. */
static fw_inline u64 fw_passing_bound(const struct fw_rule *winner)
{
	return winner ? winner->rank | FW_RANK_AGE : FW_ANY_RANK;
}

/* Counts and delivers for each rule of a chain that matches. */
void fw_apply_chain(struct fw_traversal *traversal, const struct fw_rule *first);
/* The same for the trapping rule that has won. Returns whether it stops the frame. */
bool fw_apply_winner(struct fw_traversal *traversal, const struct fw_rule *winner);

/* Whether either of those would do no more than count on @rule. */
static fw_inline bool fw_rule_only_counts(const struct fw_rule *rule)
{
	u8 flags = hwcnt_load(&rule->flags);

	return !(flags & (FW_RULE_DUPLICATED | FW_RULE_WRONG_ICRC)) &&
	       !(flags & FW_RULE_DELIVERS && hwcnt_load(&rule->queue->ready));
}

#endif
