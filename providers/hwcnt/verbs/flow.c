// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Turns a flow attribute into a firmware rule. */
#include <stdlib.h>
#include <string.h>

#include "device_sets.h"
#include "match/match.h"
#include "provider.h"

struct translation {
	struct ibv_context *context;
	struct hwcnt_rule rule;
	struct hwcnt_counters *set;
};

static size_t spec_size(u32 type)
{
	switch (type) {
	case IBV_FLOW_SPEC_ACTION_TAG:
		return sizeof(struct ibv_flow_spec_action_tag);
	case IBV_FLOW_SPEC_ACTION_DROP:
		return sizeof(struct ibv_flow_spec_action_drop);
	case IBV_FLOW_SPEC_ACTION_HANDLE:
		return sizeof(struct ibv_flow_spec_action_handle);
	case IBV_FLOW_SPEC_ACTION_COUNT:
		return sizeof(struct ibv_flow_spec_counter_action);
	default:
		return hwcnt_match_size(type);
	}
}

static int add_action(struct hwcnt_rule *rule, enum hwcnt_rule_flag action)
{
	if (rule->type == HWCNT_RULE_COUNT_ONLY || rule->flags & action)
		return EINVAL;
	rule->flags |= action;
	return 0;
}

static int add_count(struct translation *to, struct ibv_counters *counters)
{
	if (to->set || !counters || counters->context != to->context)
		return EINVAL;
	to->set = to_set(counters);
	to->rule.set = to->set->handle;
	return 0;
}

static int add_spec(struct translation *to, const union hwcnt_spec *spec)
{
	switch (spec->verbs.hdr.type) {
	case IBV_FLOW_SPEC_ACTION_TAG:
		to->rule.tag = spec->verbs.flow_tag.tag_id;
		return add_action(&to->rule, HWCNT_RULE_TAGGED);
	case IBV_FLOW_SPEC_ACTION_DROP:
		return add_action(&to->rule, HWCNT_RULE_DROP);
	case IBV_FLOW_SPEC_ACTION_HANDLE:
		return EOPNOTSUPP;
	case IBV_FLOW_SPEC_ACTION_COUNT:
		return add_count(to, spec->verbs.flow_count.counters);
	default:
		if (to->rule.type >= HWCNT_RULE_ALL_DEFAULT)
			return 0;
		return hwcnt_match_add(&to->rule, spec);
	}
}

/* Specs follow each other with no padding, so any of them may be misaligned. */
static int add_specs(struct translation *to, const char *next, unsigned int count)
{
	int error = 0;

	while (!error && count--) {
		union hwcnt_spec spec;
		size_t size;

		memcpy(&spec, next, sizeof(spec.verbs.hdr));
		size = spec_size(spec.verbs.hdr.type);
		if (!size || spec.verbs.hdr.size != size)
			return EINVAL;
		memcpy(&spec, next, size);
		next += size;
		error = add_spec(to, &spec);
	}
	return error;
}

/* attr->size goes unchecked: libibverbs ignores it, and programs fill it in every way. */
static int translate(struct translation *to, const struct ibv_flow_attr *attr, bool count_only)
{
	static const u8 types[] = {
		[IBV_FLOW_ATTR_NORMAL] = HWCNT_RULE_NORMAL,
		[IBV_FLOW_ATTR_ALL_DEFAULT] = HWCNT_RULE_ALL_DEFAULT,
		[IBV_FLOW_ATTR_MC_DEFAULT] = HWCNT_RULE_MC_DEFAULT,
		[IBV_FLOW_ATTR_SNIFFER] = HWCNT_RULE_SNIFFER,
	};

	if (attr->comp_mask)
		return EOPNOTSUPP;
	if (attr->type >= sizeof(types) || (count_only && attr->type != IBV_FLOW_ATTR_NORMAL) ||
	    attr->flags & ~(IBV_FLOW_ATTR_FLAGS_DONT_TRAP | IBV_FLOW_ATTR_FLAGS_EGRESS) ||
	    attr->port != HWCNT_PORT || attr->num_of_specs > HWCNT_MAX_SPECS)
		return EINVAL;

	to->rule.type = count_only ? HWCNT_RULE_COUNT_ONLY : types[attr->type];
	to->rule.priority = attr->priority;
	if (attr->flags & IBV_FLOW_ATTR_FLAGS_EGRESS)
		to->rule.flags |= HWCNT_RULE_EGRESS;
	if (attr->flags & IBV_FLOW_ATTR_FLAGS_DONT_TRAP && !count_only)
		to->rule.flags |= HWCNT_RULE_DONT_TRAP;
	return add_specs(to, (const char *)(attr + 1), attr->num_of_specs);
}

static void free_flow(struct hwcnt_flow *flow)
{
	while (flow->feeds)
		hwcnt_remove_first_feed(flow);
	free(flow);
}

/* Without a QP, the rule only counts. */
static struct ibv_flow *create_rule(struct ibv_context *context, struct ibv_qp *qp,
				    const struct ibv_flow_attr *attr)
{
	struct translation to = { .context = context };
	int error = translate(&to, attr, !qp);
	struct hwcnt_flow *flow;

	if (error)
		return fail_with(error);
	flow = calloc(1, sizeof(*flow));
	if (!flow)
		return NULL;

	error = to.set ? hwcnt_add_feed(flow, to.set) : 0;
	if (!error)
		error = hwcnt_create_rule(to_context(context), &to.rule, to_qp(qp),
					  &flow->ibv.handle);
	if (error) {
		free_flow(flow);
		return fail_with(error);
	}
	flow->ibv.context = context;
	return &flow->ibv;
}

struct ibv_flow *hwcnt_create_flow(struct ibv_qp *qp, struct ibv_flow_attr *attr)
{
	if (!is_raw_qp(to_qp(qp)))
		return fail_with(EOPNOTSUPP);
	return create_rule(qp->context, qp, attr);
}

struct ibv_flow *hwcnt_create_count_rule(struct ibv_context *context,
					 const struct ibv_flow_attr *attr)
{
	if (!hwcntdv_is_supported(context->device))
		return fail_with(EOPNOTSUPP);
	return create_rule(context, NULL, attr);
}

int hwcnt_destroy_flow(struct ibv_flow *flow)
{
	int error = hwcnt_destroy_rule(to_context(flow->context), flow->handle);

	if (!error)
		free_flow((struct hwcnt_flow *)flow);
	return error;
}
