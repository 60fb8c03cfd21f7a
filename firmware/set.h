/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Counter sets: sums of tallies, published to a snapshot. All calls need the device's mutex. */
#ifndef FW_SET_H
#define FW_SET_H

#include "context.h"
#include "rule.h"

struct fw_set {
	struct hwcnt_fw_context *context;
	struct hwcnt_fw_snapshot *snapshot; /* the only copy of the values */
	struct fw_slot slot;
	struct fw_list rules; /* those whose COUNT action names this set */
	struct fw_list static_points; /* fed by all of those */
	struct fw_list rule_points; /* each fed by one rule */
	struct fw_list port_points;
	struct fw_node port_node; /* in the device's list, once there is a port point */
	u32 point_count;
	u64 published_epoch;
	struct fw_node stale_node;
};

int fw_set_create(struct hwcnt_fw_context *context, struct hwcnt_cmd_create_set *cmd);
int fw_set_destroy(struct hwcnt_fw_context *context, u32 handle);
int fw_set_attach(struct hwcnt_fw_context *context, struct hwcnt_cmd_attach_point *cmd);
int fw_set_attach_port(struct hwcnt_fw_context *context, struct hwcnt_cmd_attach_port_point *cmd);

/* Brings the snapshot up to the device's current epoch. */
void fw_set_publish(struct fw_set *set);

void fw_set_bind(struct fw_set *set, struct fw_rule *rule);
/* Gives every set that @rule feeds the last of its counts, and parts them. */
void fw_sets_unbind(struct hwcnt_fw *fw, struct fw_rule *rule);
/* If @rule has counted since the last call, adds the sets that it feeds to @stale. */
void fw_sets_find_stale(struct hwcnt_fw *fw, struct fw_rule *rule, struct fw_list *stale);

#endif
