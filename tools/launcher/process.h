/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs the launcher under a supervisor, which ends it when this process ends in any way. */
#ifndef HWCNT_LAUNCHER_PROCESS_H
#define HWCNT_LAUNCHER_PROCESS_H

#include <sys/types.h>

#include "launch.h"

struct process {
	/* This side of the launcher's standard streams, by their numbers; -1 once closed. */
	int streams[3];
	/* The supervisor acts when this is closed. */
	int supervisor_fd;
	pid_t supervisor;
};

struct process process_start(const struct launch *launch);
void process_close(struct process *process, int stream);
void process_stop(struct process *process);

#endif
