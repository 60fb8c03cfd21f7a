/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The attributes of a snapshot as a table, for "hwcnt show --setup". */
#ifndef HWCNT_SHOW_SETUP_H
#define HWCNT_SHOW_SETUP_H

#include <hwcnt.h>

void list_setup(const struct hwcnt_snapshot *snapshot);

#endif
