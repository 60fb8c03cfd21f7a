/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads the command that creates a rule, which is not trusted. */
#ifndef FW_FIELD_RULE_H
#define FW_FIELD_RULE_H

#include "hwcnt_fw.h"

/* @spec starts as zeros. @size is that of the command with its list, at least sizeof(*cmd). */
int fw_read_field_rule(const struct hwcnt_cmd_create_field_rule *cmd, size_t size,
		       struct hwcnt_rule *spec);

#endif
