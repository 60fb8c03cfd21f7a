/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A rule, together with what the counter sets keep of it. */
#ifndef FW_COUNTED_RULE_H
#define FW_COUNTED_RULE_H

#include "state.h"
#include "steering/rule.h"

struct fw_counted_rule {
	struct fw_retired retired;
	struct fw_set *set; /* that of the COUNT action, or NULL */
	struct fw_node set_node;
	struct fw_traffic given_to_set;
	struct fw_list points; /* attached to this very rule */
	struct fw_traffic total; /* its hits, as read in total_epoch */
	u64 total_epoch;
	u64 refreshed_packets;
	u64 gap[3];
	struct fw_rule rule;
};

/* @spec has been checked. */
int fw_counted_rule_create(struct fw_counters *counters, struct hwcnt_rule *spec,
			   struct hwcnt_fw_queue *queue, struct fw_counted_rule **created);
/* The rule can still be read until the device's mutex is released. */
void fw_counted_rule_destroy(struct fw_counters *counters, struct fw_counted_rule *rule);

/* One reading serves a whole epoch, so that all points of a rule see the same frames. */
const struct fw_traffic *fw_counted_rule_total(struct fw_counters *counters,
					       struct fw_counted_rule *rule);

static inline struct fw_counted_rule *fw_counted_rule_of(struct fw_hit_counter *hits)
{
	return fw_container_of(hits, struct fw_counted_rule, rule.hits);
}

#endif
