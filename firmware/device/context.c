// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "context.h"

/* Stands for the open file and the host's own records too. */
#define CONTEXT_CHARGE 4096
/* A time and not a count, since some rules take a thousand times as long to remove as others. */
#define CLOSING_TURN_NS 500000

static int open_locked(struct hwcnt_fw_context *context, u32 uid, bool limited)
{
	struct hwcnt_fw *fw = context->fw;
	int err;

	if (fw->core.halted)
		return -EIO;
	if (limited) {
		context->sets.user = fw_user_get(&fw->quotas, uid);
		if (!context->sets.user)
			return -ENOMEM;
	}
	err = fw_charge(context->sets.user, CONTEXT_CHARGE);
	if (err) {
		fw_user_put(context->sets.user);
		return err;
	}
	fw_list_add(&fw->contexts, &context->node);
	return 0;
}

int hwcnt_fw_open(struct hwcnt_fw *fw, u32 uid, bool limited, struct hwcnt_fw_context **context)
{
	struct hwcnt_fw_context *opened = fw_alloc(sizeof(*opened));
	int err;

	if (!opened)
		return -ENOMEM;
	opened->fw = fw;
	opened->sets.counters = &fw->counters;
	fw_lock(&fw->core);
	err = open_locked(opened, uid, limited);
	fw_unlock(&fw->core);
	if (err)
		fw_free(opened);
	else
		*context = opened;
	return err;
}

/* Closing a large context must not hold up the snapshots of the others. */
static void share_mutex(struct hwcnt_fw *fw, u64 *turn_began)
{
	if (fw_clock_ns() - *turn_began < CLOSING_TURN_NS)
		return;
	fw_mutex_share(fw->core.mutex);
	*turn_began = fw_clock_ns();
}

int fw_context_create_rule(struct hwcnt_fw_context *context, struct hwcnt_rule *spec,
			   struct hwcnt_fw_queue *queue, u32 *handle)
{
	struct fw_set *set = fw_set_find(&context->sets, spec->set);
	struct hwcnt_fw *fw = context->fw;
	struct fw_counted_rule *rule;
	int err;

	if (spec->set && !set)
		return -EINVAL;
	err = fw_steering_check(&fw->steering, spec, queue);
	if (err)
		return err;
	if (fw->rules == FW_MAX_RULES)
		return -ENOSPC;
	err = fw_handles_reserve(&context->rules, NULL);
	if (err)
		return err;
	err = fw_counted_rule_create(&fw->counters, spec, queue, &rule);
	if (err)
		return err;

	if (set)
		fw_set_bind(set, rule);
	fw->rules++;
	if (rule->rule.flags & HWCNT_RULE_DROP)
		fw->dropping_rules++;
	*handle = fw_handles_add(&context->rules, rule);
	return 0;
}

int fw_context_destroy_rule(struct hwcnt_fw_context *context, u32 handle)
{
	struct fw_counted_rule *rule = fw_handles_find(&context->rules, handle);
	struct hwcnt_fw *fw = context->fw;

	if (!rule)
		return -EINVAL;
	fw_handles_remove(&context->rules, handle);
	fw->rules--;
	if (rule->rule.flags & HWCNT_RULE_DROP)
		fw->dropping_rules--;
	fw_counted_rule_destroy(&fw->counters, rule);
	fw_sets_unbind(&fw->counters, rule);
	return 0;
}

int fw_context_destroy_set(struct hwcnt_fw_context *context, u32 handle)
{
	return fw_set_destroy(&context->sets, handle);
}

void hwcnt_fw_close(struct hwcnt_fw_context *context)
{
	struct hwcnt_fw *fw = context->fw;
	u64 turn_began;

	fw_lock(&fw->core);
	turn_began = fw_clock_ns();
	/* The process can outlive its context, with the arenas still mapped. */
	fw_set_owner_halt(&context->sets);
	for (u32 handle = 1; handle <= context->rules.highest; handle++) {
		fw_context_destroy_rule(context, handle);
		share_mutex(fw, &turn_began);
	}
	for (u32 handle = 1; handle <= context->sets.handles.highest; handle++) {
		fw_context_destroy_set(context, handle);
		share_mutex(fw, &turn_began);
	}
	fw_handles_destroy(&context->rules, NULL);
	fw_set_owner_destroy(&context->sets);
	fw_refund(context->sets.user, CONTEXT_CHARGE);
	fw_user_put(context->sets.user);
	fw_list_remove(&context->node);
	fw_unlock(&fw->core);
	fw_free(context);
}

void *hwcnt_fw_arena(struct hwcnt_fw_context *context, u64 number)
{
	void *arena;

	fw_lock(&context->fw->core);
	arena = fw_arena_find(&context->sets.arenas, number);
	fw_unlock(&context->fw->core);
	return arena;
}

int hwcnt_fw_charge(struct hwcnt_fw_context *context, size_t bytes)
{
	int err;

	fw_lock(&context->fw->core);
	err = fw_charge(context->sets.user, bytes);
	fw_unlock(&context->fw->core);
	return err;
}

void hwcnt_fw_refund(struct hwcnt_fw_context *context, size_t bytes)
{
	fw_lock(&context->fw->core);
	fw_refund(context->sets.user, bytes);
	fw_unlock(&context->fw->core);
}
