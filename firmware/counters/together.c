// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A frame counts in one lane only. So the lanes need not stop at once: it is enough to read all of
 * a lane's cells between two of its frames.
 */
#include "together.h"

struct member {
	struct fw_counted_rule *rule;
	struct fw_traffic in_lane;
	struct fw_traffic total;
};

struct reading {
	struct member *members; /* NULL while they are only being counted */
	u32 count;
	u32 lane;
};

static int check_values(const struct fw_set_owner *owner, const struct hwcnt_cmd_read_together *cmd,
			size_t size)
{
	if (cmd->reserved || cmd->count > (size - sizeof(*cmd)) / sizeof(cmd->values[0]))
		return -EINVAL;
	if (cmd->count > HWCNT_MAX_READ_TOGETHER)
		return -E2BIG;
	for (u32 i = 0; i < cmd->count; i++) {
		const struct fw_set *set = fw_set_find(owner, cmd->values[i].set);

		if (!set || set->port_points.first)
			return -EINVAL;
	}
	return 0;
}

static void enrol(struct fw_counted_rule *rule, void *argument)
{
	struct reading *reading = argument;

	if (reading->members)
		reading->members[reading->count].rule = rule;
	reading->count++;
}

static void find_members(struct fw_set_owner *owner, const struct hwcnt_cmd_read_together *cmd,
			 struct reading *reading)
{
	reading->count = 0;
	for (u32 i = 0; i < cmd->count && reading->count <= HWCNT_MAX_READ_TOGETHER; i++)
		fw_set_claim_rules(fw_set_find(owner, cmd->values[i].set), enrol, reading);
	fw_counters_new_epoch(owner->counters);
}

static void copy_lane(void *argument)
{
	const struct reading *reading = argument;

	for (u32 i = 0; i < reading->count; i++) {
		struct member *member = &reading->members[i];

		member->in_lane =
			fw_cell_read(fw_hit_counter_cell(&member->rule->rule.hits, reading->lane));
	}
}

static bool lane_has_counted(const struct reading *reading)
{
	for (u32 i = 0; i < reading->count; i++)
		if (fw_cell_read(fw_hit_counter_cell(&reading->members[i].rule->rule.hits,
						     reading->lane))
			    .packets)
			return true;
	return false;
}

/*
 * A lane that has counted nothing for these rules is left in peace, unless a rule is new. A frame
 * that entered before that rule may be about to count for the older ones alone, and must not
 * fall between this read and the next.
 */
static int add_up_lanes(struct fw_counters *counters, struct reading *reading)
{
	for (reading->lane = 0; reading->lane < counters->core->config.lanes; reading->lane++) {
		int err;

		fw_yield();
		if (!counters->has_new_rules && !lane_has_counted(reading))
			continue;
		err = fw_run_between_frames(reading->lane, copy_lane, reading);
		if (err)
			return err;
		for (u32 i = 0; i < reading->count; i++) {
			struct member *member = &reading->members[i];

			member->total.packets += member->in_lane.packets;
			member->total.bytes += member->in_lane.bytes;
		}
	}
	counters->has_new_rules = false;
	return 0;
}

/* Gives each rule that feeds the sets its total for the current epoch. */
static int read_rules(struct fw_set_owner *owner, const struct hwcnt_cmd_read_together *cmd)
{
	struct reading reading = {};
	int err;

	find_members(owner, cmd, &reading);
	if (reading.count > HWCNT_MAX_READ_TOGETHER)
		return -E2BIG;
	/* So it is for every caller without privilege, who thus cannot disturb another CPU. */
	if (!reading.count)
		return 0;
	reading.members = fw_alloc(reading.count * sizeof(*reading.members));
	if (!reading.members)
		return -ENOMEM;
	find_members(owner, cmd, &reading);

	err = add_up_lanes(owner->counters, &reading);
	for (u32 i = 0; !err && i < reading.count; i++) {
		reading.members[i].rule->total = reading.members[i].total;
		reading.members[i].rule->total_epoch = owner->counters->epoch;
	}
	fw_free(reading.members);
	return err;
}

int fw_sets_read_together(struct fw_set_owner *owner, struct hwcnt_cmd_read_together *cmd,
			  size_t size)
{
	int err = check_values(owner, cmd, size);

	if (!err)
		err = read_rules(owner, cmd);
	for (u32 i = 0; !err && i < cmd->count; i++) {
		struct fw_set *set = fw_set_find(owner, cmd->values[i].set);
		u32 index = cmd->values[i].index;

		fw_set_publish(set);
		cmd->values[i].value =
			index < set->snapshot->count ? set->snapshot->values[index] : 0;
	}
	return err;
}
