// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/util.h"
#include "processes.h"

/* Of /proc/PID/stat, as proc(5) numbers them. */
#define FIELD_STATE 3
#define FIELD_PARENT 4
#define FIELD_THREADS 20
#define FIELD_START 22

#define OVERFLOW_UID 65534

bool proc_is_ours(void)
{
	char text[4096];
	const char *line;

	/* The line has a number for each namespace, from that of /proc down to ours. */
	if (!process_read_file(getpid(), "status", text, sizeof(text)))
		return false;
	line = strstr(text, "\nNSpid:\t");
	if (line && line[8 + strspn(line + 8, "0123456789")] != '\n')
		return false;
	memset(text, 0, 16);
	return readlink("/proc/self", text, 15) > 0 && strtol(text, NULL, 10) == getpid();
}

bool process_is_in_initial_user_namespace(uint32_t pid)
{
	char map[64];

	/* The initial namespace maps all 2^32 - 1 uids. A kernel with no other has no map. */
	return !process_read_file(pid, "uid_map", map, sizeof(map)) || strstr(map, " 4294967295");
}

bool uid_is_real(uint32_t uid)
{
	return uid != OVERFLOW_UID || process_is_in_initial_user_namespace(getpid());
}

bool process_read_file(uint32_t pid, const char *name, char *text, size_t size)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	return read_file_start(path, text, size);
}

static bool read_stat(uint32_t pid, struct process *process)
{
	const char *fields[FIELD_START + 1];
	char text[512], *command, *rest;

	if (!process_read_file(pid, "stat", text, sizeof(text)))
		return false;
	/* A command may hold anything, parentheses too. */
	command = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!command || !rest || !rest[1])
		return false;
	*rest = '\0';
	rest += 2;
	for (int i = FIELD_STATE; i <= FIELD_START; i++) {
		fields[i] = strsep(&rest, " ");
		if (!fields[i])
			return false;
	}
	snprintf(process->command, sizeof(process->command), "%s", command + 1);
	process->pid = pid;
	process->parent = strtoul(fields[FIELD_PARENT], NULL, 10);
	process->start = strtoull(fields[FIELD_START], NULL, 10);
	return *fields[FIELD_STATE] != 'Z' || strtoul(fields[FIELD_THREADS], NULL, 10) > 1;
}

bool process_read(uint32_t thread, struct process *process)
{
	const char *pid, *uid;
	char text[1024];

	if (!thread || !process_read_file(thread, "status", text, sizeof(text)))
		return false;
	pid = strstr(text, "\nTgid:");
	uid = strstr(text, "\nUid:");
	if (!pid || !uid)
		return false;
	process->uid = strtoul(strchr(uid, ':') + 1, NULL, 10);
	return read_stat(strtoul(strchr(pid, ':') + 1, NULL, 10), process);
}

bool process_lives(uint32_t pid, uint64_t start)
{
	struct process process;

	return read_stat(pid, &process) && process.start == start;
}
