// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "set.h"
#include "optional.h"
#include "port_values.h"

struct fw_point {
	struct fw_node set_node;
	struct fw_node rule_node;
	struct fw_set *set;
	struct fw_counted_rule *rule; /* NULL for a static point and a port point */
	u64 given; /* how much of its source's total is in the snapshot, or predates the point */
	u16 index;
	u16 kind; /* or the port's counter */
};

static u64 measure(const struct fw_point *point, const struct fw_traffic *traffic)
{
	return point->kind == HWCNT_POINT_BYTES ? traffic->bytes : traffic->packets;
}

/* The first change opens the snapshot for writing, and readers retry until end_update(). */
static void add_to_index(const struct fw_point *point, u64 amount)
{
	struct hwcnt_fw_snapshot *snapshot = point->set->snapshot;
	u64 *value = &snapshot->values[point->index];

	if (!amount)
		return;
	hwcnt_store(&snapshot->seq, snapshot->seq | 1);
	hwcnt_store_release(value, *value + amount);
}

static void end_update(const struct fw_set *set)
{
	struct hwcnt_fw_snapshot *snapshot = set->snapshot;

	if (snapshot->seq & 1)
		hwcnt_store_release(&snapshot->seq, snapshot->seq + 1);
}

static void collect_bound_rule(struct fw_counters *counters, struct fw_counted_rule *rule)
{
	const struct fw_traffic *total = fw_counted_rule_total(counters, rule);
	struct fw_traffic *sum = &rule->set->collected;

	sum->packets += total->packets - rule->given_to_set.packets;
	sum->bytes += total->bytes - rule->given_to_set.bytes;
	rule->given_to_set = *total;
}

static void feed_static_points(struct fw_set *set)
{
	struct fw_point *point;

	if (!set->collected.packets)
		return;
	fw_list_for_each(point, &set->static_points, set_node)
		add_to_index(point, measure(point, &set->collected));
	set->collected = (struct fw_traffic){};
}

static void feed_point(struct fw_point *point, u64 total)
{
	add_to_index(point, total - point->given);
	point->given = total;
}

static void feed_rule_point(struct fw_counters *counters, struct fw_point *point)
{
	feed_point(point, measure(point, fw_counted_rule_total(counters, point->rule)));
}

void fw_set_refresh(struct fw_set *set)
{
	struct fw_counters *counters = set->owner->counters;
	const u64 *port = NULL;
	struct fw_point *point;

	fw_assert_locked(counters->core);
	/* Reading other CPUs' cells is the slow part, so it comes before the first change. */
	fw_list_for_each(point, &set->rule_points, set_node) {
		fw_counted_rule_total(counters, point->rule);
		/* So that a rule shows the same frames at each index. */
		if (point->rule->set == set)
			collect_bound_rule(counters, point->rule);
	}
	if (set->port_points.first)
		port = fw_port_values(counters);

	feed_static_points(set);
	if (port)
		fw_list_for_each(point, &set->port_points, set_node)
			feed_point(point, port[point->kind]);
	fw_list_for_each(point, &set->rule_points, set_node)
		feed_rule_point(counters, point);
	end_update(set);
}

void fw_set_publish(struct fw_set *set)
{
	struct fw_counters *counters = set->owner->counters;
	struct fw_counted_rule *rule;

	if (set->published_epoch == counters->epoch)
		return;
	set->published_epoch = counters->epoch;
	fw_list_for_each(rule, &set->rules, set_node)
		collect_bound_rule(counters, rule);
	fw_set_refresh(set);
}

static bool claim(u64 *mark, u64 epoch)
{
	bool is_first = *mark != epoch;

	*mark = epoch;
	return is_first;
}

void fw_set_claim_rules(struct fw_set *set,
			void (*visit)(struct fw_counted_rule *rule, void *argument), void *argument)
{
	u64 epoch = set->owner->counters->epoch;
	struct fw_counted_rule *rule;
	struct fw_point *point;

	if (!claim(&set->published_epoch, epoch))
		return;
	fw_list_for_each(rule, &set->rules, set_node)
		if (claim(&rule->total_epoch, epoch))
			visit(rule, argument);
	fw_list_for_each(point, &set->rule_points, set_node)
		if (claim(&point->rule->total_epoch, epoch))
			visit(point->rule, argument);
}

static void free_point(struct fw_point *point)
{
	fw_list_remove(&point->set_node);
	if (point->rule)
		fw_list_remove(&point->rule_node);
	point->set->point_count--;
	fw_free_charged(point->set->owner->user, point, sizeof(*point));
}

void fw_set_bind(struct fw_set *set, struct fw_counted_rule *rule)
{
	rule->set = set;
	fw_list_add(&set->rules, &rule->set_node);
}

void fw_sets_unbind(struct fw_counters *counters, struct fw_counted_rule *rule)
{
	struct fw_point *point, *next;

	fw_counters_new_epoch(counters);
	if (rule->set) {
		/* What a refresh has collected from other rules must reach their points too. */
		if (rule->set->collected.packets)
			fw_set_refresh(rule->set);
		collect_bound_rule(counters, rule);
		feed_static_points(rule->set);
	}
	fw_list_for_each(point, &rule->points, rule_node)
		feed_rule_point(counters, point);

	if (rule->set) {
		end_update(rule->set);
		fw_list_remove(&rule->set_node);
		rule->set = NULL;
	}
	fw_list_for_each_safe(point, next, &rule->points, rule_node) {
		end_update(point->set);
		free_point(point);
	}
}

void fw_set_mark_stale(struct fw_set *set)
{
	if (!set->stale_node.link)
		fw_list_add(&set->owner->counters->stale_sets, &set->stale_node);
}

void fw_sets_find_stale(struct fw_counters *counters, struct fw_counted_rule *rule)
{
	u64 packets = fw_counted_rule_total(counters, rule)->packets;
	struct fw_point *point;

	if (packets == rule->refreshed_packets)
		return;
	rule->refreshed_packets = packets;
	if (rule->set) {
		collect_bound_rule(counters, rule);
		fw_set_mark_stale(rule->set);
	}
	fw_list_for_each(point, &rule->points, rule_node)
		fw_set_mark_stale(point->set);
}

/* Moves the set to a snapshot with room for @count values. */
static int move_snapshot(struct fw_set *set, u32 count)
{
	struct fw_set_owner *owner = set->owner;
	struct hwcnt_fw_snapshot *old = set->snapshot;
	int err = fw_slot_grow(&owner->arenas, owner->user, &set->slot, count);

	if (err)
		return err;
	set->snapshot = fw_slot_snapshot(&owner->arenas, set->slot);
	if (old) {
		__builtin_memcpy(set->snapshot, old, sizeof(*old) + old->count * sizeof(u64));
		hwcnt_store(&old->live, 0);
	}
	set->snapshot->live = 1;
	return 0;
}

static u32 *set_count(struct fw_set_owner *owner)
{
	return owner->user ? &owner->user->sets : &owner->counters->privileged_sets;
}

int fw_set_create(struct fw_set_owner *owner, struct hwcnt_cmd_create_set *cmd)
{
	struct fw_set *set;
	void *memory;
	int err;

	fw_assert_locked(owner->counters->core);
	if (cmd->reserved)
		return -EINVAL;
	if (*set_count(owner) == (owner->user ? FW_USER_MAX_SETS : FW_MAX_SETS))
		return owner->user ? -EDQUOT : -ENOSPC;
	err = fw_handles_reserve(&owner->handles, owner->user);
	if (err)
		return err;
	err = fw_alloc_charged(owner->user, sizeof(*set), &memory);
	if (err)
		return err;
	set = memory;
	set->owner = owner;
	err = move_snapshot(set, 0);
	if (err) {
		fw_free_charged(owner->user, set, sizeof(*set));
		return err;
	}
	++*set_count(owner);
	cmd->set = fw_handles_add(&owner->handles, set);
	cmd->place = fw_slot_place(set->slot);
	return 0;
}

static bool is_bound(const struct fw_set *set)
{
	return set->rules.first || set->rule_points.first;
}

int fw_set_destroy(struct fw_set_owner *owner, u32 handle)
{
	struct fw_set *set = fw_set_find(owner, handle);
	struct fw_point *point, *next;

	if (!set)
		return -EINVAL;
	if (is_bound(set))
		return -EBUSY;
	fw_list_for_each_safe(point, next, &set->static_points, set_node)
		free_point(point);
	fw_list_for_each_safe(point, next, &set->port_points, set_node) {
		fw_optional_release(owner->counters, point->kind);
		free_point(point);
	}
	if (set->port_node.link)
		fw_list_remove(&set->port_node);
	if (set->stale_node.link)
		fw_list_remove(&set->stale_node);
	fw_slot_free(&owner->arenas, set->slot);
	fw_handles_remove(&owner->handles, handle);
	--*set_count(owner);
	fw_free_charged(owner->user, set, sizeof(*set));
	return 0;
}

/* The caller puts the point on one of the set's lists. */
static int create_point(struct fw_set *set, u32 index, u32 kind, struct fw_point **point)
{
	struct fw_user *user = set->owner->user;
	void *memory;
	int err;

	if (set->point_count == FW_MAX_POINTS)
		return -ENOSPC;
	err = fw_alloc_charged(user, sizeof(**point), &memory);
	if (err)
		return err;
	if (index >= fw_slot_capacity(set->slot)) {
		err = move_snapshot(set, index + 1);
		if (err) {
			fw_free_charged(user, memory, sizeof(**point));
			return err;
		}
	}
	if (index >= set->snapshot->count)
		hwcnt_store(&set->snapshot->count, index + 1);
	set->point_count++;
	*point = memory;
	**point = (struct fw_point){ .set = set, .index = index, .kind = kind };
	return 0;
}

int fw_set_attach(struct fw_set_owner *owner, struct fw_counted_rule *rule,
		  struct hwcnt_cmd_attach_point *cmd)
{
	struct fw_set *set = fw_set_find(owner, cmd->set);
	struct fw_point *point;
	int err;

	if (!set || cmd->index >= FW_MAX_INDEXES)
		return -EINVAL;
	if (cmd->kind > HWCNT_POINT_BYTES)
		return -EOPNOTSUPP;
	if (!rule && is_bound(set))
		return -EBUSY;
	err = create_point(set, cmd->index, cmd->kind, &point);
	if (err)
		return err;

	if (rule) {
		point->rule = rule;
		point->given = measure(point, fw_counted_rule_total(owner->counters, rule));
		fw_list_add(&rule->points, &point->rule_node);
	}
	fw_list_add(rule ? &set->rule_points : &set->static_points, &point->set_node);
	cmd->place = fw_slot_place(set->slot);
	return 0;
}

int fw_set_attach_port(struct fw_set_owner *owner, struct hwcnt_cmd_attach_port_point *cmd)
{
	struct fw_set *set = fw_set_find(owner, cmd->set);
	struct fw_counters *counters = owner->counters;
	struct fw_point *point;
	int err;

	if (!set || cmd->port != HWCNT_PORT || cmd->index >= FW_MAX_INDEXES)
		return -EINVAL;
	if (cmd->counter >= HWCNT_COUNTERS || hwcnt_counter_info[cmd->counter].kind == HWCNT_ABSENT)
		return -ENOENT;
	if (owner->user && hwcnt_counter_info[cmd->counter].kind == HWCNT_OPTIONAL)
		return -EPERM;

	err = fw_optional_hold(counters, cmd->counter);
	if (err)
		return err;
	err = create_point(set, cmd->index, cmd->counter, &point);
	if (err) {
		fw_optional_release(counters, cmd->counter);
		return err;
	}
	point->given = fw_port_values(counters)[cmd->counter];
	fw_list_add(&set->port_points, &point->set_node);
	if (!set->port_node.link)
		fw_list_add(&counters->port_sets, &set->port_node);
	cmd->place = fw_slot_place(set->slot);
	return 0;
}

void fw_set_owner_halt(struct fw_set_owner *owner)
{
	fw_assert_locked(owner->counters->core);
	for (u32 handle = 1; handle <= owner->handles.highest; handle++) {
		struct fw_set *set = fw_set_find(owner, handle);

		if (set)
			hwcnt_store(&set->snapshot->live, 0);
	}
}

void fw_set_owner_destroy(struct fw_set_owner *owner)
{
	fw_handles_destroy(&owner->handles, owner->user);
	fw_arenas_destroy(&owner->arenas, owner->user);
}
