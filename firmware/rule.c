// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "rule.h"
#include "context.h"
#include "device.h"
#include "set.h"

#define KNOWN_FLAGS (HWCNT_RULE_EGRESS | HWCNT_RULE_DONT_TRAP | HWCNT_RULE_DROP | HWCNT_RULE_TAGGED)

static const u8 refused_flags[] = {
	[HWCNT_RULE_COUNT_ONLY] = HWCNT_RULE_DROP | HWCNT_RULE_TAGGED,
	[HWCNT_RULE_NORMAL] = 0,
	[HWCNT_RULE_ALL_DEFAULT] = HWCNT_RULE_DROP | HWCNT_RULE_DONT_TRAP | HWCNT_RULE_EGRESS,
	[HWCNT_RULE_MC_DEFAULT] = HWCNT_RULE_DROP | HWCNT_RULE_DONT_TRAP | HWCNT_RULE_EGRESS,
	[HWCNT_RULE_SNIFFER] = HWCNT_RULE_DROP,
};

static u32 priorities(const struct hwcnt_cmd_create_rule *cmd)
{
	if (cmd->type != HWCNT_RULE_COUNT_ONLY)
		return FW_FLOW_PRIORITIES;
	return cmd->flags & HWCNT_RULE_EGRESS ? FW_TX_COUNT_PRIORITIES : FW_RX_COUNT_PRIORITIES;
}

static bool masks_reserved(const struct hwcnt_key_layer *mask)
{
	return mask->reserved0 || mask->reserved1;
}

static int check(const struct hwcnt_fw_caller *caller, const struct hwcnt_cmd_create_rule *cmd)
{
	struct hwcnt_fw *fw = caller->context->fw;
	bool drops = cmd->flags & HWCNT_RULE_DROP;

	if (cmd->type >= FW_ARRAY_SIZE(refused_flags) || cmd->flags & ~KNOWN_FLAGS ||
	    cmd->flags & refused_flags[cmd->type] || (drops && cmd->flags & HWCNT_RULE_DONT_TRAP))
		return -EINVAL;
	if (cmd->priority >= priorities(cmd) || masks_reserved(&cmd->mask.outer) ||
	    masks_reserved(&cmd->mask.inner))
		return -EINVAL;
	if (!caller->queue != (cmd->type == HWCNT_RULE_COUNT_ONLY) ||
	    (caller->queue && caller->queue->fw != fw))
		return -EINVAL;
	if (drops && !(fw->config.caps & HWCNT_CAP_DROP))
		return -EOPNOTSUPP;
	return fw->rules < FW_MAX_RULES ? 0 : -ENOSPC;
}

/* Also gives the types that have no key of their own the one that selects their frames. */
static struct fw_classifier *choose_table(struct hwcnt_fw *fw, struct hwcnt_cmd_create_rule *cmd)
{
	struct fw_stages *stages =
		&fw->stages[cmd->flags & HWCNT_RULE_EGRESS ? HWCNT_TX : HWCNT_RX];

	if (cmd->type == HWCNT_RULE_COUNT_ONLY)
		return &stages->counters;
	if (cmd->type == HWCNT_RULE_NORMAL)
		return cmd->flags & HWCNT_RULE_DONT_TRAP ? &stages->passing : &stages->trapping;

	cmd->mask = (union hwcnt_key){};
	if (cmd->type == HWCNT_RULE_MC_DEFAULT) {
		cmd->mask.outer.dst_mac[0] = 1;
		cmd->value.outer.dst_mac[0] = 1;
	}
	return cmd->type == HWCNT_RULE_SNIFFER ? &fw->sniffers : &fw->defaults;
}

static bool delivers(const struct hwcnt_cmd_create_rule *cmd)
{
	return cmd->type == HWCNT_RULE_SNIFFER ||
	       (cmd->type != HWCNT_RULE_COUNT_ONLY &&
		!(cmd->flags & (HWCNT_RULE_DROP | HWCNT_RULE_EGRESS)));
}

static int open_filter(struct hwcnt_fw *fw, const struct hwcnt_cmd_create_rule *cmd, void **address)
{
	const u8 *mask = cmd->mask.outer.dst_mac;

	if (!fw->config.ops->add_address || cmd->type != HWCNT_RULE_NORMAL || !delivers(cmd) ||
	    fw_be32(mask) != ~0u || fw_be16(mask + 4) != 0xffff)
		return 0;
	return fw->config.ops->add_address(fw->config.host, cmd->value.outer.dst_mac, address);
}

static void close_filter(struct hwcnt_fw *fw, void *address)
{
	if (address)
		fw->config.ops->remove_address(fw->config.host, address);
}

static int alloc_tally(struct hwcnt_fw *fw, struct fw_tally *tally)
{
	int err = fw_tally_alloc(&fw->tallies, tally);

	if (err != -ENOSPC)
		return err;
	fw_reclaim_now(fw);
	return fw_tally_alloc(&fw->tallies, tally);
}

static void release_rule(struct hwcnt_fw *fw, struct fw_retired *retired)
{
	struct fw_rule *rule = fw_container_of(retired, struct fw_rule, retired);

	fw_tally_free(&fw->tallies, &rule->tally);
	fw_free(rule);
}

int fw_rule_insert(struct hwcnt_fw *fw, struct hwcnt_cmd_create_rule *cmd,
		   struct hwcnt_fw_queue *queue, struct fw_rule **inserted)
{
	struct fw_classifier *table = choose_table(fw, cmd);
	struct fw_rule *rule;
	int err;

	rule = fw_alloc(sizeof(*rule) + fw_masked_words(&cmd->mask) * sizeof(rule->value[0]));
	if (!rule)
		return -ENOMEM;
	rule->rank = (u64)cmd->priority << FW_RANK_PRIORITY_SHIFT | fw->rules_created;
	rule->queue = queue;
	rule->tag = cmd->tag;
	rule->flags = cmd->flags | (delivers(cmd) ? FW_RULE_DELIVERS : 0);

	err = alloc_tally(fw, &rule->tally);
	if (err) {
		fw_free(rule);
		return err;
	}
	err = fw_classifier_add(fw, table, rule, &cmd->value, &cmd->mask);
	if (err) {
		release_rule(fw, &rule->retired);
		return err;
	}
	fw->rules_created++;
	*inserted = rule;
	return 0;
}

void fw_rule_remove(struct hwcnt_fw *fw, struct fw_rule *rule)
{
	fw_classifier_remove(fw, rule);
	fw_retire(fw, &rule->retired, release_rule);
}

int fw_rule_create(const struct hwcnt_fw_caller *caller, struct hwcnt_cmd_create_rule *cmd)
{
	struct hwcnt_fw_context *context = caller->context;
	struct fw_set *set = fw_handles_find(&context->sets, cmd->set);
	struct hwcnt_fw *fw = context->fw;
	void *address = NULL;
	struct fw_rule *rule;
	int err;

	err = cmd->set && !set ? -EINVAL : check(caller, cmd);
	if (!err)
		err = fw_handles_reserve(&context->rules, NULL);
	if (!err)
		err = open_filter(fw, cmd, &address);
	if (!err)
		err = fw_rule_insert(fw, cmd, caller->queue, &rule);
	if (err) {
		close_filter(fw, address);
		return err;
	}

	rule->address = address;
	if (set)
		fw_set_bind(set, rule);
	if (rule->queue) {
		rule->queue->rules++;
		if (fw->config.ops->hold_queue)
			fw->config.ops->hold_queue(rule->queue->owner);
	}
	fw->rules++;
	cmd->rule = fw_handles_add(&context->rules, rule);
	return 0;
}

int fw_rule_destroy(struct hwcnt_fw_context *context, u32 handle)
{
	struct fw_rule *rule = fw_handles_find(&context->rules, handle);
	struct hwcnt_fw *fw = context->fw;

	if (!rule)
		return -EINVAL;
	fw_handles_remove(&context->rules, handle);
	fw->rules--;
	/* It is not freed before the mutex is released. */
	fw_rule_remove(fw, rule);
	fw_sets_unbind(fw, rule);
	close_filter(fw, rule->address);
	if (rule->queue) {
		rule->queue->rules--;
		if (fw->config.ops->release_queue)
			fw->config.ops->release_queue(rule->queue->owner);
	}
	return 0;
}
