// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "base/file.h"
#include "netlink.h"
#include "program_classes.h"
#include "recording.h"

#define SKIPPED "programs' traffic classes"

static const struct library {
	const char *variable;
	const char *file; /* a glob for a line of /proc/PID/maps */
} libraries[] = {
	{ "NCCL_IB_TC", "*/lib[nr]ccl.so*" },
	{ "UCX_IB_TRAFFIC_CLASS", "*/libuct_ib.so*" },
};

struct users {
	struct scan *scan;
	uint32_t *pids;
	size_t count;
	uint32_t last_thread;
	struct program_classes found;
};

int parse_tos(const char *text)
{
	uint64_t tos;

	/* NCCL would read a leading 0 as octal. */
	if (text[0] == '0' && text[1])
		return NO_TOS;
	return parse_decimal(text, &tos) && tos <= UINT8_MAX ? (int)tos : NO_TOS;
}

/* Returns the first entry of a file in /proc that matches @glob, to be freed, or NULL. */
static char *find_entry(struct scan *scan, uint32_t pid, const char *name, char separator,
			const char *glob)
{
	char path[48], *entry = NULL;
	bool is_found = false;
	size_t size = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	file = fopen(path, "re");
	if (!file) {
		if (errno == EACCES || errno == EPERM)
			record_skipped(scan, SKIPPED, "another user's environment needs root");
		return NULL;
	}
	while (!is_found && getdelim(&entry, &size, separator, file) > 0)
		is_found = !fnmatch(glob, entry, 0);
	fclose(file);
	if (is_found)
		return entry;
	free(entry);
	return NULL;
}

/* Sites set these variables for all programs, so one counts only where its library is loaded. */
static int read_tos(struct scan *scan, uint32_t pid, const struct library *library)
{
	char glob[32], *setting, *mapping;
	int tos;

	snprintf(glob, sizeof(glob), "%s=*", library->variable);
	setting = find_entry(scan, pid, "environ", '\0', glob);
	if (!setting)
		return NO_TOS;
	mapping = find_entry(scan, pid, "maps", '\n', library->file);
	tos = mapping ? parse_tos(strchr(setting, '=') + 1) : NO_TOS;
	free(setting);
	free(mapping);
	return tos;
}

/* If two libraries ask for different classes, nothing tells which of them uses this device. */
static struct program_class class_of(struct scan *scan, const struct process *process)
{
	const struct program_class unknown = { NULL, NO_TOS, 1, *process };
	struct program_class class = unknown;

	FOR_EACH(library, libraries, ARRAY_SIZE(libraries)) {
		int tos = read_tos(scan, process->pid, library);

		if (tos == NO_TOS || tos == class.tos)
			continue;
		if (class.variable)
			return unknown;
		class.variable = library->variable;
		class.tos = tos;
	}
	return class;
}

static void add_class(struct users *users, const struct program_class *class)
{
	struct program_classes *found = &users->found;
	struct program_class *added;

	FOR_EACH(known, found->classes, found->count) {
		if (known->variable == class->variable && known->tos == class->tos) {
			known->processes++;
			return;
		}
	}
	added = scan_check_memory(users->scan, APPEND(found->classes, found->count));
	if (added)
		*added = *class;
}

static void add_thread(struct users *users, uint32_t thread)
{
	struct program_class class;
	struct process process;
	uint32_t *pid;

	if (thread == users->last_thread)
		return;
	users->last_thread = thread;
	if (!process_read(thread, &process))
		return;
	FOR_EACH(known, users->pids, users->count)
		if (*known == process.pid)
			return;
	pid = scan_check_memory(users->scan, APPEND(users->pids, users->count));
	if (!pid)
		return;
	*pid = process.pid;
	class = class_of(users->scan, &process);
	add_class(users, &class);
}

static bool on_pds(const struct nlattr *first, int length, void *argument)
{
	const struct nlattr *table = nla_find(first, length, ATTR(RES_PD));
	struct users *users = argument;
	struct nlattr *entry;
	int left;

	if (!table)
		return true;
	nla_for_each_nested(entry, table, left) {
		const struct nlattr *thread = nested(entry, ATTR(RES_PID));

		if (thread && !scan_is_late(users->scan))
			add_thread(users, nla_get_u32(thread));
	}
	return true;
}

/*
 * Listing QPs would cost the card a command for each. Listing PDs costs it nothing, and NCCL keeps
 * one only on a device that it has connected.
 */
struct program_classes program_classes_read(struct scan *scan)
{
	struct users users = { .scan = scan };
	struct nl_msg *request;
	int error;

	if (!scan->netlink || scan->device->index == NO_INDEX || !proc_is_ours())
		return users.found;
	request = netlink_request(RDMA_NLDEV_CMD_RES_PD_GET, NLM_F_DUMP, scan->device->index,
				  NO_PORT);
	error = netlink_call(scan->netlink, request, on_pds, &users);
	if (error)
		record_skipped(scan, SKIPPED, error_reason(-error));
	scan->out_of_memory |= error == -ENOMEM;
	free(users.pids);
	return users.found;
}
