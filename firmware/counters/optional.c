// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "optional.h"
#include "counted_rule.h"
#include "packet/roce.h"
#include "steering/tables.h"

static const struct definition {
	enum hwcnt_counter counter;
	u32 flags;
	u8 opcode; /* or 0 for any */
	bool marked;
} definitions[FW_OPTIONALS] = {
	{ .counter = HWCNT_COUNTER_cc_rx_ce_pkts, .marked = true },
	{ .counter = HWCNT_COUNTER_cc_rx_cnp_pkts, .opcode = HWCNT_OPCODE_CNP },
	{ .counter = HWCNT_COUNTER_cc_tx_cnp_pkts,
	  .opcode = HWCNT_OPCODE_CNP,
	  .flags = HWCNT_RULE_EGRESS },
	{ .counter = HWCNT_COUNTER_rx_icrc_errors, .flags = FW_RULE_WRONG_ICRC },
};

static struct fw_optional *find(struct fw_counters *counters, enum hwcnt_counter counter)
{
	for (u32 i = 0; i < FW_OPTIONALS; i++)
		if (definitions[i].counter == counter)
			return &counters->optionals[i];
	return NULL;
}

static int insert_rule(struct fw_counters *counters, struct fw_optional *optional)
{
	const struct definition *definition = &definitions[optional - counters->optionals];
	struct hwcnt_rule spec = {
		.type = HWCNT_RULE_COUNT_ONLY,
		.flags = definition->flags | FW_RULE_OF_PORT,
		.value.outer = { .headers = HWCNT_HDR_BTH,
				 .opcode = definition->opcode,
				 .tos = FW_ECN_CE },
		.mask.outer = { .headers = HWCNT_HDR_BTH, .opcode = definition->opcode ? 0xff : 0 },
	};

	if (definition->marked) {
		spec.mask.outer.headers |= HWCNT_HDR_ROCE_V1;
		spec.mask.outer.tos = FW_ECN_MASK;
	}
	return fw_counted_rule_create(counters, &spec, NULL, &optional->rule);
}

static u64 total(const struct fw_counters *counters, const struct fw_optional *optional)
{
	if (!optional->rule)
		return optional->earlier;
	return optional->earlier +
	       fw_hit_counter_read(&counters->sources.steering->hits, &optional->rule->rule.hits)
		       .packets;
}

int fw_optional_hold(struct fw_counters *counters, enum hwcnt_counter counter)
{
	struct fw_optional *optional = find(counters, counter);
	int err;

	if (!optional)
		return 0;
	err = optional->holds ? 0 : insert_rule(counters, optional);
	if (!err)
		optional->holds++;
	return err;
}

void fw_optional_release(struct fw_counters *counters, enum hwcnt_counter counter)
{
	struct fw_optional *optional = find(counters, counter);

	if (!optional || --optional->holds)
		return;
	fw_counted_rule_destroy(counters, optional->rule);
	optional->earlier = total(counters, optional);
	optional->rule = NULL;
}

int fw_optional_switch(struct fw_counters *counters, enum hwcnt_counter counter, bool on)
{
	struct fw_optional *optional = find(counters, counter);
	int err = 0;

	if (!optional)
		return -EINVAL;
	fw_assert_locked(counters->core);
	if (on && counters->core->halted)
		err = -EIO;
	else if (on && !optional->switched_on)
		err = fw_optional_hold(counters, counter);
	else if (!on && optional->switched_on)
		fw_optional_release(counters, counter);
	if (!err)
		optional->switched_on = on;
	return err;
}

void fw_optionals_read(struct fw_counters *counters, u64 values[HWCNT_COUNTERS])
{
	for (u32 i = 0; i < FW_OPTIONALS; i++)
		values[definitions[i].counter] = total(counters, &counters->optionals[i]);
}

void fw_optionals_switch_off(struct fw_counters *counters)
{
	for (u32 i = 0; i < FW_OPTIONALS; i++)
		fw_optional_switch(counters, definitions[i].counter, false);
}
