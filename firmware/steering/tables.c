// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "tables.h"
#include "packet/parser.h"
#include "queue/queue.h"

#define KNOWN_FLAGS (HWCNT_RULE_EGRESS | HWCNT_RULE_DONT_TRAP | HWCNT_RULE_DROP | HWCNT_RULE_TAGGED)

static const u8 refused_flags[] = {
	[HWCNT_RULE_COUNT_ONLY] = HWCNT_RULE_DROP | HWCNT_RULE_TAGGED,
	[HWCNT_RULE_NORMAL] = 0,
	[HWCNT_RULE_ALL_DEFAULT] = HWCNT_RULE_DROP | HWCNT_RULE_DONT_TRAP | HWCNT_RULE_EGRESS,
	[HWCNT_RULE_MC_DEFAULT] = HWCNT_RULE_DROP | HWCNT_RULE_DONT_TRAP | HWCNT_RULE_EGRESS,
	[HWCNT_RULE_SNIFFER] = HWCNT_RULE_DROP,
};

static u32 priorities(const struct hwcnt_rule *spec)
{
	if (spec->type != HWCNT_RULE_COUNT_ONLY)
		return FW_FLOW_PRIORITIES;
	return spec->flags & HWCNT_RULE_EGRESS ? FW_TX_COUNT_PRIORITIES : FW_RX_COUNT_PRIORITIES;
}

/* Longer than a program pauses between the rules of one set. */
#define REBUILD_DELAY_US 1000000

#define TABLES 8

static struct fw_classifier *table_at(struct fw_steering *steering, u32 number)
{
	struct fw_stages *rx = &steering->stages[HWCNT_RX], *tx = &steering->stages[HWCNT_TX];
	struct fw_classifier *tables[] = { &rx->counters,	&rx->passing,	    &rx->trapping,
					   &tx->counters,	&tx->passing,	    &tx->trapping,
					   &steering->defaults, &steering->sniffers };

	_Static_assert(FW_ARRAY_SIZE(tables) == TABLES, "every table is listed");
	return tables[number];
}

static void rebuild_when_idle(void *argument)
{
	struct fw_steering *steering = argument;
	struct fw_core *core = steering->core;

	fw_lock(core);
	for (u32 i = 0; i < TABLES; i++)
		while (!core->halted && steering->changes == steering->changes_seen &&
		       fw_classifier_rebuild_some(&steering->tools, table_at(steering, i)))
			fw_mutex_share(core->mutex);
	if (!core->halted && steering->changes != steering->changes_seen)
		fw_work_schedule(steering->rebuild_work, REBUILD_DELAY_US);
	else
		steering->is_rebuild_scheduled = false;
	steering->changes_seen = steering->changes;
	fw_unlock(core);
}

static void note_change(struct fw_steering *steering, const struct fw_classifier *table)
{
	steering->changes++;
	if (steering->is_rebuild_scheduled || steering->core->halted ||
	    !fw_classifier_needs_rebuild(table))
		return;
	steering->is_rebuild_scheduled = true;
	steering->changes_seen = steering->changes;
	fw_work_schedule(steering->rebuild_work, REBUILD_DELAY_US);
}

int fw_steering_init(struct fw_steering *steering, struct fw_core *core)
{
	steering->core = core;
	steering->tools =
		(struct fw_tools){ fw_alloc(sizeof(struct fw_build_scratch)), &core->reclaim };
	steering->rebuild_work = fw_work_create(rebuild_when_idle, steering);
	if (!steering->tools.scratch || !steering->rebuild_work)
		return -ENOMEM;
	steering->tools.scratch->leaf.random = fw_random();
	return fw_hit_pool_init(&steering->hits, core->config.lanes);
}

void fw_steering_stop(struct fw_steering *steering)
{
	fw_work_destroy(steering->rebuild_work);
}

void fw_steering_destroy(struct fw_steering *steering)
{
	for (u32 i = 0; i < TABLES; i++)
		fw_classifier_destroy(table_at(steering, i));
	fw_free(steering->tools.scratch);
	fw_hit_pool_destroy(&steering->hits);
}

int fw_steering_check(const struct fw_steering *steering, const struct hwcnt_rule *spec,
		      const struct hwcnt_fw_queue *queue)
{
	bool drops = spec->flags & HWCNT_RULE_DROP;

	if (spec->type >= FW_ARRAY_SIZE(refused_flags) || spec->flags & ~KNOWN_FLAGS ||
	    spec->flags & refused_flags[spec->type] ||
	    (drops && spec->flags & HWCNT_RULE_DONT_TRAP))
		return -EINVAL;
	if (spec->priority >= priorities(spec) || !queue != (spec->type == HWCNT_RULE_COUNT_ONLY))
		return -EINVAL;
	return drops && !(steering->core->config.caps & HWCNT_CAP_DROP) ? -EOPNOTSUPP : 0;
}

void fw_steering_complete_key(struct hwcnt_rule *spec)
{
	if (spec->type < HWCNT_RULE_ALL_DEFAULT)
		return;
	spec->mask = (union hwcnt_frame_key){};
	if (spec->type == HWCNT_RULE_MC_DEFAULT) {
		spec->mask.outer.dst_mac[0] = 1;
		spec->value.outer.dst_mac[0] = 1;
	}
}

static struct fw_classifier *choose_table(struct fw_steering *steering,
					  const struct hwcnt_rule *spec)
{
	struct fw_stages *stages =
		&steering->stages[spec->flags & HWCNT_RULE_EGRESS ? HWCNT_TX : HWCNT_RX];

	if (spec->type == HWCNT_RULE_COUNT_ONLY)
		return &stages->counters;
	if (spec->type == HWCNT_RULE_NORMAL)
		return spec->flags & HWCNT_RULE_DONT_TRAP ? &stages->passing : &stages->trapping;
	return spec->type == HWCNT_RULE_SNIFFER ? &steering->sniffers : &steering->defaults;
}

static bool delivers(const struct hwcnt_rule *spec)
{
	return spec->type == HWCNT_RULE_SNIFFER ||
	       (spec->type != HWCNT_RULE_COUNT_ONLY &&
		!(spec->flags & (HWCNT_RULE_DROP | HWCNT_RULE_EGRESS)));
}

static int open_filter(const struct hwcnt_fw_config *config, const struct hwcnt_rule *spec,
		       void **address)
{
	const u8 *mask = spec->mask.outer.dst_mac;

	if (!config->ops->add_address || spec->type != HWCNT_RULE_NORMAL || !delivers(spec) ||
	    fw_be32(mask) != ~0u || fw_be16(mask + 4) != 0xffff)
		return 0;
	return config->ops->add_address(config->host, spec->value.outer.dst_mac, address);
}

static void close_filter(const struct hwcnt_fw_config *config, void *address)
{
	if (address)
		config->ops->remove_address(config->host, address);
}

static int alloc_hit_counter(struct fw_steering *steering, struct fw_hit_counter *counter)
{
	int err = fw_hit_counter_alloc(&steering->hits, counter);

	if (err != -ENOSPC)
		return err;
	fw_reclaim_now(&steering->core->reclaim);
	return fw_hit_counter_alloc(&steering->hits, counter);
}

int fw_steering_add(struct fw_steering *steering, struct fw_rule *rule,
		    const struct hwcnt_rule *spec, struct hwcnt_fw_queue *queue)
{
	struct fw_core *core = steering->core;
	int err;

	fw_assert_locked(core);
	rule->rank = (u64)spec->priority << FW_RANK_PRIORITY_SHIFT | steering->rules_created;
	fw_rule_set_terms(rule, &spec->value, &spec->mask);
	rule->queue = queue;
	rule->tag = spec->tag;
	rule->flags = (spec->flags & ~(KNOWN_FLAGS & ~HWCNT_RULE_DROP)) |
		      (delivers(spec) ? FW_RULE_DELIVERS : 0) |
		      (fw_rule_words(rule) & ~FW_COMMON_WORDS ? FW_RULE_UNCOMMON : 0);

	err = open_filter(&core->config, spec, &rule->address);
	if (err)
		return err;
	err = alloc_hit_counter(steering, &rule->hits);
	if (err)
		goto close;
	err = fw_classifier_add(&steering->tools, choose_table(steering, spec), rule);
	if (err)
		goto release;
	if (queue)
		fw_queue_hold(queue);
	steering->rules_created++;
	if (rule->flags & FW_RULE_UNCOMMON)
		hwcnt_store(&steering->uncommon_rules, steering->uncommon_rules + 1);
	note_change(steering, rule->classifier);
	return 0;

release:
	fw_steering_release(steering, rule);
close:
	close_filter(&core->config, rule->address);
	return err;
}

void fw_steering_remove(struct fw_steering *steering, struct fw_rule *rule)
{
	fw_assert_locked(steering->core);
	fw_classifier_remove(&steering->tools, rule);
	if (rule->flags & FW_RULE_UNCOMMON)
		hwcnt_store(&steering->uncommon_rules, steering->uncommon_rules - 1);
	note_change(steering, rule->classifier);
	close_filter(&steering->core->config, rule->address);
	if (rule->queue)
		fw_queue_release(rule->queue);
}

void fw_steering_release(struct fw_steering *steering, struct fw_rule *rule)
{
	fw_assert_locked(steering->core);
	fw_hit_counter_free(&steering->hits, &rule->hits);
}
