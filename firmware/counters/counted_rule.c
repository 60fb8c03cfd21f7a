// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "counted_rule.h"
#include "steering/tables.h"

_Static_assert(offsetof(struct fw_counted_rule, rule.terms) % FW_CACHE_LINE == 0,
	       "what a frame needs of a rule starts a cache line");

int fw_counted_rule_create(struct fw_counters *counters, struct hwcnt_rule *spec,
			   struct hwcnt_fw_queue *queue, struct fw_counted_rule **created)
{
	struct fw_counted_rule *rule;
	int err;

	fw_steering_complete_key(spec);
	rule = fw_alloc(offsetof(struct fw_counted_rule, rule) + fw_rule_size(&spec->mask));
	if (!rule)
		return -ENOMEM;
	err = fw_steering_add(counters->sources.steering, &rule->rule, spec, queue);
	if (err) {
		fw_free(rule);
		return err;
	}
	counters->has_new_rules = true;
	*created = rule;
	return 0;
}

static void release_rule(void *steering, struct fw_retired *retired)
{
	struct fw_counted_rule *rule = fw_container_of(retired, struct fw_counted_rule, retired);

	fw_steering_release(steering, &rule->rule);
	fw_free(rule);
}

void fw_counted_rule_destroy(struct fw_counters *counters, struct fw_counted_rule *rule)
{
	struct fw_steering *steering = counters->sources.steering;

	fw_steering_remove(steering, &rule->rule);
	fw_retire(&counters->core->reclaim, &rule->retired, release_rule, steering);
}

const struct fw_traffic *fw_counted_rule_total(struct fw_counters *counters,
					       struct fw_counted_rule *rule)
{
	if (rule->total_epoch != counters->epoch) {
		rule->total =
			fw_hit_counter_read(&counters->sources.steering->hits, &rule->rule.hits);
		rule->total_epoch = counters->epoch;
	}
	return &rule->total;
}
