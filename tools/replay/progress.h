/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A bar on standard error, if that is a terminal. */
#ifndef HWCNT_REPLAY_PROGRESS_H
#define HWCNT_REPLAY_PROGRESS_H

#include "hwcnt_fw.h"

/* @size is 0 if it is unknown. */
void progress_show(u64 position, u64 size, u64 frames);
void progress_clear(void);

#endif
