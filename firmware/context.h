/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A verbs context: the only objects that its commands can name. */
#ifndef FW_CONTEXT_H
#define FW_CONTEXT_H

#include "arena.h"
#include "hwcnt_fw.h"

struct hwcnt_fw_context {
	struct fw_node node; /* in the device's list */
	struct hwcnt_fw *fw;
	struct fw_user *user; /* NULL unless limited */
	struct fw_handles sets;
	struct fw_handles rules;
	struct fw_arenas arenas;
};

/* Tells the process that the device is gone. Needs the device's mutex. */
void fw_context_halt(struct hwcnt_fw_context *context);

#endif
