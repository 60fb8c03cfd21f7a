// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "optional.h"
#include "device.h"
#include "roce.h"

static const struct definition {
	enum hwcnt_counter counter;
	u8 flags;
	u8 opcode; /* or 0 for any */
	bool marked;
} definitions[FW_OPTIONALS] = {
	{ .counter = HWCNT_COUNTER_cc_rx_ce_pkts, .marked = true },
	{ .counter = HWCNT_COUNTER_cc_rx_cnp_pkts, .opcode = FW_OPCODE_CNP },
	{ .counter = HWCNT_COUNTER_cc_tx_cnp_pkts,
	  .opcode = FW_OPCODE_CNP,
	  .flags = HWCNT_RULE_EGRESS },
	{ .counter = HWCNT_COUNTER_rx_icrc_errors, .flags = FW_RULE_WRONG_ICRC },
};

static struct fw_optional *find(struct hwcnt_fw *fw, enum hwcnt_counter counter)
{
	for (u32 i = 0; i < FW_OPTIONALS; i++)
		if (definitions[i].counter == counter)
			return &fw->optionals[i];
	return NULL;
}

static int insert_rule(struct hwcnt_fw *fw, struct fw_optional *optional)
{
	const struct definition *definition = &definitions[optional - fw->optionals];
	struct hwcnt_cmd_create_rule cmd = {
		.type = HWCNT_RULE_COUNT_ONLY,
		.flags = definition->flags | FW_RULE_OF_PORT,
		.value.outer = { .headers = HWCNT_HDR_BTH,
				 .opcode = definition->opcode,
				 .tos = FW_ECN_CE },
		.mask.outer = { .headers = HWCNT_HDR_BTH, .opcode = definition->opcode ? 0xff : 0 },
	};

	if (definition->marked) {
		cmd.mask.outer.headers |= HWCNT_HDR_ROCE_V1;
		cmd.mask.outer.tos = FW_ECN_MASK;
	}
	return fw_rule_insert(fw, &cmd, NULL, &optional->rule);
}

static u64 total(const struct hwcnt_fw *fw, const struct fw_optional *optional)
{
	if (!optional->rule)
		return optional->earlier;
	return optional->earlier + fw_tally_read(&fw->tallies, &optional->rule->tally).packets;
}

int fw_optional_hold(struct hwcnt_fw *fw, enum hwcnt_counter counter)
{
	struct fw_optional *optional = find(fw, counter);
	int err;

	if (!optional)
		return 0;
	err = optional->holds ? 0 : insert_rule(fw, optional);
	if (!err)
		optional->holds++;
	return err;
}

void fw_optional_release(struct hwcnt_fw *fw, enum hwcnt_counter counter)
{
	struct fw_optional *optional = find(fw, counter);

	if (!optional || --optional->holds)
		return;
	fw_rule_remove(fw, optional->rule);
	optional->earlier = total(fw, optional);
	optional->rule = NULL;
}

int hwcnt_fw_switch_counter(struct hwcnt_fw *fw, enum hwcnt_counter counter, bool on)
{
	struct fw_optional *optional = find(fw, counter);
	int err = 0;

	if (!optional)
		return -EINVAL;
	fw_mutex_lock(fw->mutex);
	if (on && fw->halted)
		err = -EIO;
	else if (on && !optional->switched_on)
		err = fw_optional_hold(fw, counter);
	else if (!on && optional->switched_on)
		fw_optional_release(fw, counter);
	if (!err)
		optional->switched_on = on;
	fw_mutex_unlock(fw->mutex);
	return err;
}

void fw_optionals_read(struct hwcnt_fw *fw, u64 values[HWCNT_COUNTERS])
{
	for (u32 i = 0; i < FW_OPTIONALS; i++)
		values[definitions[i].counter] = total(fw, &fw->optionals[i]);
}

void fw_optionals_destroy(struct hwcnt_fw *fw)
{
	for (u32 i = 0; i < FW_OPTIONALS; i++)
		hwcnt_fw_switch_counter(fw, definitions[i].counter, false);
}
