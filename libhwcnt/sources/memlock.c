// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <linux/capability.h>

#include "base/file.h"
#include "memlock.h"
#include "processes.h"
#include "recording.h"
#include "resources.h"

/* Returns false if the line is missing, or has a word such as "unlimited". */
static bool find_number(const char *text, const char *heading, int base, uint64_t *number)
{
	const char *found = strstr(text, heading);

	if (!found)
		return false;
	found += strlen(heading);
	found += strspn(found, " \t");
	*number = strtoull(found, NULL, base);
	return isxdigit((unsigned char)*found);
}

/* The root of a container with its own users has the capability, and is still held to the limit. */
static bool is_exempt(uint32_t pid, const char *status)
{
	uint64_t capabilities;

	return find_number(status, "\nCapEff:", 16, &capabilities) &&
	       capabilities & BIT(CAP_IPC_LOCK) && process_is_in_initial_user_namespace(pid);
}

static bool is_listed(const struct setup *setup, uint32_t pid)
{
	FOR_EACH(value, setup->values, setup->count)
		if (value->attribute == ATTRIBUTE_memlock_pid && value->count == pid)
			return true;
	return false;
}

static void read_process(struct scan *scan, uint32_t thread)
{
	struct setup *setup = &scan->device->setup;
	const struct record record = record_new_row(scan, setup, GROUP_memlock);
	uint64_t limit, pid, uid, pinned_kib;
	char text[8192];

	if (!process_read_file(thread, "limits", text, sizeof(text))) {
		record_skipped(scan, "memlock", "a process is hidden in /proc, or has just ended");
		return;
	}
	if (!find_number(text, "\nMax locked memory", 10, &limit) ||
	    !process_read_file(thread, "status", text, sizeof(text)) ||
	    !find_number(text, "\nTgid:", 10, &pid) || !find_number(text, "\nUid:", 10, &uid) ||
	    !find_number(text, "\nVmPin:", 10, &pinned_kib) || is_exempt(thread, text) ||
	    is_listed(setup, pid))
		return;
	record_count(&record, ATTRIBUTE_memlock_pid, pid);
	if (uid_is_real(uid))
		record_count(&record, ATTRIBUTE_memlock_uid, uid);
	record_count(&record, ATTRIBUTE_memlock_limit, limit);
	record_count(&record, ATTRIBUTE_memlock_pinned, pinned_kib * 1024);
}

void memlock_read(struct scan *scan)
{
	const struct hwcnt_device *device = scan->device;
	struct listed_holder *pds;
	uint32_t previous = 0;
	size_t count;
	int error;

	/* A hwcnt device pins no memory. */
	if (device->index == NO_INDEX || device->driver == DRIVER_hwcnt ||
	    !scan->snapshot->is_of_this_host)
		return;
	error = resources_list_pds(scan, device->index, &pds, &count);
	if (error)
		record_skipped(scan, "memlock", error_reason(-error));
	FOR_EACH(pd, pds, count) {
		if (!pd->thread || pd->thread == previous)
			continue;
		if (!previous && !proc_is_ours()) {
			record_skipped(scan, "memlock", "/proc is of another PID namespace");
			break;
		}
		if (scan_is_late(scan))
			break;
		read_process(scan, pd->thread);
		previous = pd->thread;
	}
	free(pds);
}
