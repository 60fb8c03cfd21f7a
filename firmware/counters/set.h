/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Counter sets. A point adds one source, a rule's hits or a port counter, to one index of a set,
 * and the sums are published to a snapshot. All calls need the device's mutex.
 */
#ifndef FW_SET_H
#define FW_SET_H

#include "arena.h"
#include "counted_rule.h"

/* The sets of one context, and the memory of their snapshots. */
struct fw_set_owner {
	struct fw_counters *counters;
	struct fw_user *user; /* NULL unless limited */
	struct fw_handles handles;
	struct fw_arenas arenas;
};

struct fw_set {
	struct fw_set_owner *owner;
	struct hwcnt_fw_snapshot *snapshot; /* the only copy of the values */
	struct fw_slot slot;
	struct fw_list rules; /* those whose COUNT action names this set */
	struct fw_list static_points; /* fed by all of those */
	struct fw_list rule_points; /* each fed by one rule */
	struct fw_list port_points;
	struct fw_node port_node; /* in the device's list, once there is a port point */
	u32 point_count;
	struct fw_traffic collected; /* from its rules, and not yet in the snapshot */
	u64 published_epoch;
	struct fw_node stale_node;
};

/* Tells the process that the device is gone. */
void fw_set_owner_halt(struct fw_set_owner *owner);
/* After its last set. */
void fw_set_owner_destroy(struct fw_set_owner *owner);

/* NULL for any number that is not the handle of a set. */
static inline struct fw_set *fw_set_find(const struct fw_set_owner *owner, u32 handle)
{
	return fw_handles_find(&owner->handles, handle);
}

int fw_set_create(struct fw_set_owner *owner, struct hwcnt_cmd_create_set *cmd);
int fw_set_destroy(struct fw_set_owner *owner, u32 handle);
/* @rule is the one that the command names, or NULL. */
int fw_set_attach(struct fw_set_owner *owner, struct fw_counted_rule *rule,
		  struct hwcnt_cmd_attach_point *cmd);
int fw_set_attach_port(struct fw_set_owner *owner, struct hwcnt_cmd_attach_port_point *cmd);

/* Brings the snapshot up to the device's current epoch. */
void fw_set_publish(struct fw_set *set);
/* The same for a set whose rules fw_sets_find_stale() has been through, however many they are. */
void fw_set_refresh(struct fw_set *set);

/*
 * Visits each rule that feeds @set, unless it has been claimed in this epoch. That spoils the
 * epoch, so the caller starts a new one before anything is read.
 */
void fw_set_claim_rules(struct fw_set *set,
			void (*visit)(struct fw_counted_rule *rule, void *argument),
			void *argument);

void fw_set_bind(struct fw_set *set, struct fw_counted_rule *rule);
/* Gives every set that @rule feeds the last of its counts, and parts them. */
void fw_sets_unbind(struct fw_counters *counters, struct fw_counted_rule *rule);
/* Puts a set on the device's list of stale ones. */
void fw_set_mark_stale(struct fw_set *set);
/* If @rule has counted since the last call, marks the sets that it feeds. */
void fw_sets_find_stale(struct fw_counters *counters, struct fw_counted_rule *rule);

#endif
