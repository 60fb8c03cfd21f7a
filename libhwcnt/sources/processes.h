/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What /proc tells of a process. */
#ifndef HWCNT_SOURCES_PROCESSES_H
#define HWCNT_SOURCES_PROCESSES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COMMAND_SIZE 64

struct process {
	uint32_t pid;
	uint32_t parent;
	uint32_t uid;
	uint64_t start; /* in ticks since the boot. It tells the users of one pid apart */
	char command[COMMAND_SIZE];
};

/* The kernel numbers processes as our PID namespace does, and /proc may be another's. */
bool proc_is_ours(void);
bool process_is_in_initial_user_namespace(uint32_t pid);
/* A user namespace shows each user that it does not map as "nobody". */
bool uid_is_real(uint32_t uid);
/* Returns false if @thread has ended, or is hidden. */
bool process_read(uint32_t thread, struct process *process);
bool process_lives(uint32_t pid, uint64_t start);
/* Reads the start of a file in /proc/@pid, as text. */
bool process_read_file(uint32_t pid, const char *name, char *text, size_t size);

#endif
