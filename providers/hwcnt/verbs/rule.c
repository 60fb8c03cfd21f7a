// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Gives a rule to the firmware, and takes it back. */
#include "provider.h"

int hwcnt_create_rule(struct hwcnt_context *context, const struct hwcnt_rule *rule,
		      struct hwcnt_qp *qp, u32 *handle)
{
	union hwcnt_rule_buffer buffer;
	size_t size = hwcnt_rule_pack(&buffer, rule);
	int error = hwcnt_command(context, HWCNT_OP_CREATE_FIELD_RULE, &buffer, size,
				  sizeof(buffer.cmd.rule), qp);

	*handle = buffer.cmd.rule;
	return error;
}

int hwcnt_destroy_rule(struct hwcnt_context *context, u32 handle)
{
	struct hwcnt_cmd_destroy cmd = { .handle = handle };

	return destroy_result(
		hwcnt_command(context, HWCNT_OP_DESTROY_RULE, &cmd, sizeof(cmd), 0, NULL));
}
