/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads several sets so that a frame is in all of those that count it, or in none. */
#ifndef FW_TOGETHER_H
#define FW_TOGETHER_H

#include "set.h"

/* Under the device's mutex. The command has @size bytes. */
int fw_sets_read_together(struct fw_set_owner *owner, struct hwcnt_cmd_read_together *cmd,
			  size_t size);

#endif
