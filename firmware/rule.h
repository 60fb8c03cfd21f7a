/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Rules. */
#ifndef FW_RULE_H
#define FW_RULE_H

#include "queue.h"
#include "tally.h"

#define FW_RANK_PRIORITY_SHIFT 56

/* Beside enum hwcnt_rule_flag. */
#define FW_RULE_DELIVERS (1 << 5)
#define FW_RULE_OF_PORT (1 << 6) /* feeds an optional counter */
#define FW_RULE_WRONG_ICRC (1 << 7) /* the rule must match only RoCE */

struct fw_rule {
	struct fw_retired retired;

	/* The counter sets' side. */
	struct fw_set *set; /* that of the COUNT action, or NULL */
	struct fw_node set_node;
	struct fw_traffic given_to_set;
	struct fw_list points; /* attached to this very rule */
	struct fw_traffic total; /* the tally, as read in device epoch total_epoch */
	u64 total_epoch;
	u64 refreshed_packets;
	void *address; /* the host's handle, if the rule has opened its filter */

	/* The classifier's side. Rules with one mask and one value form a chain, in rank order. */
	struct fw_rule *previous; /* the first's is the last */

	/* Only a rule that delivers or traps needs these on the packet path. */
	struct hwcnt_fw_queue *queue;
	u32 tag;

	/* With two words of value, the rest is the size of a cache line. */
	u64 rank; /* the priority, above the order of creation; the lowest wins */
	struct fw_rule *next;
	struct fw_mask *mask;
	struct fw_tally tally;
	u32 flags; /* enum hwcnt_rule_flag */
	u64 value[]; /* the words that the mask touches */
};

/* All need the device's mutex. The first two are for rules that no context owns. */
int fw_rule_insert(struct hwcnt_fw *fw, struct hwcnt_cmd_create_rule *cmd,
		   struct hwcnt_fw_queue *queue, struct fw_rule **inserted);
void fw_rule_remove(struct hwcnt_fw *fw, struct fw_rule *rule);

int fw_rule_create(const struct hwcnt_fw_caller *caller, struct hwcnt_cmd_create_rule *cmd);
int fw_rule_destroy(struct hwcnt_fw_context *context, u32 handle);

#endif
