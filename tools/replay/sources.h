/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Where the frames come from. Each exits if it cannot read. */
#ifndef HWCNT_REPLAY_SOURCES_H
#define HWCNT_REPLAY_SOURCES_H

#include "hwcnt_traffic.h"
#include "result.h"
#include "watch.h"

/* Put on one clock where they can be, and merged by time. */
void play_files(char **paths, size_t count, struct watch *watch, struct traffic *traffic,
		struct replay_result *result);
/* Until the user interrupts it, or the interface goes. */
void play_interface(const char *name, struct watch *watch, struct traffic *traffic,
		    struct replay_result *result);

#endif
