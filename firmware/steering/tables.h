/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The tables of rules. They change under the device's mutex. The packet path reads them with no
 * lock, so whatever it can reach is freed only after a grace period.
 */
#ifndef FW_TABLES_H
#define FW_TABLES_H

#include "classifier.h"
#include "core/core.h"

/*
 * The tables of one direction. Normal rules need two: one trapping rule wins, while every matching
 * DONT_TRAP rule of that priority or a better one applies too.
 */
struct fw_stages {
	struct fw_classifier counters;
	struct fw_classifier passing;
	struct fw_classifier trapping;
};

struct fw_steering {
	struct fw_stages stages[HWCNT_DIRECTIONS];
	struct fw_classifier defaults;
	struct fw_classifier sniffers;
	struct fw_core *core;
	u32 uncommon_rules; /* while there are none, frames need less parsing */
	struct fw_hit_pool hits;
	struct fw_tools tools;
	struct fw_work *rebuild_work;
	bool is_rebuild_scheduled;
	u64 changes;
	u64 changes_seen; /* when @rebuild_work was last scheduled or run */
	u64 rules_created;
	u64 dry_runs; /* belongs to lane 0 */
};

int fw_steering_init(struct fw_steering *steering, struct fw_core *core);
/* Once the device is halted, and before its core goes. */
void fw_steering_stop(struct fw_steering *steering);
/* After the last rule has been released. */
void fw_steering_destroy(struct fw_steering *steering);

/* Whether a context may ask for @spec. @queue is the one that it names, or NULL. */
int fw_steering_check(const struct fw_steering *steering, const struct hwcnt_rule *spec,
		      const struct hwcnt_fw_queue *queue);
/* Gives the types that have no key of their own the one that selects their frames. */
void fw_steering_complete_key(struct hwcnt_rule *spec);

/* The caller owns @rule, which is zeroed and has fw_rule_size(). */
int fw_steering_add(struct fw_steering *steering, struct fw_rule *rule,
		    const struct hwcnt_rule *spec, struct hwcnt_fw_queue *queue);
/* Frames that are on their way may still count on it. */
void fw_steering_remove(struct fw_steering *steering, struct fw_rule *rule);
/* A grace period after the removal. The caller may then free @rule. */
void fw_steering_release(struct fw_steering *steering, struct fw_rule *rule);

#endif
