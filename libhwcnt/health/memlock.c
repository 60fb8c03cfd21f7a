// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "memlock.h"
#include "phrase.h"

#define KIB 1024ull
#define MIB (1024 * KIB)
/* The queues of a few QPs fill this. The kernel's default was 64 KiB before Linux 5.16. */
#define USELESS_LIMIT MIB
/* The defaults of today's kernels and of systemd do for a small program, and for no job. */
#define SMALL_LIMIT (64 * MIB)
#define NEARLY_ALL 0.9
#define MAX_NAMED 3

static const struct diagnosis low_limit = {
	KIND_memlock_low, "host",
	"Make memlock unlimited where the process is started: limits.conf, LimitMEMLOCK= of slurmd or another service, or the container's --ulimit."
};

static bool was_judged(const struct judged *earlier, uint64_t pid)
{
	for (size_t i = 0; i < earlier->count; i++) {
		const struct setup *setup = &earlier->devices[i]->setup;

		FOR_EACH(value, setup->values, setup->count)
			if (value->attribute == ATTRIBUTE_memlock_pid && value->count == pid)
				return true;
	}
	return false;
}

struct processes {
	struct phrase named;
	unsigned int count;
};

static void report_processes(const struct subject *subject, enum hwcnt_severity severity,
			     struct processes *processes)
{
	if (processes->count > MAX_NAMED)
		phrase_add(&processes->named, "and %u more", processes->count - MAX_NAMED);
	report(subject, severity, &low_limit, "the memlock limit leaves little to register: %s",
	       processes->named.text);
}

void judge_memlock(const struct subject *subject, const struct hwcnt_device *device,
		   const struct judged *earlier)
{
	const struct setup *setup = &device->setup;
	struct processes hindered = {}, small = {};

	for (unsigned int row = 0; row < setup_rows(setup, GROUP_memlock); row++) {
		uint64_t pid = setup_count(setup, ATTRIBUTE_memlock_pid, row);
		uint64_t limit = setup_count(setup, ATTRIBUTE_memlock_limit, row);
		uint64_t pinned = setup_count(setup, ATTRIBUTE_memlock_pinned, row);
		struct processes *list = &small;

		if (limit < USELESS_LIMIT || (double)pinned >= NEARLY_ALL * (double)limit)
			list = &hindered;
		else if (limit > SMALL_LIMIT)
			continue;
		if (!setup_find(setup, ATTRIBUTE_memlock_limit, row) || was_judged(earlier, pid))
			continue;
		if (list->count++ < MAX_NAMED)
			phrase_add(&list->named, "process %" PRIu64 " has pinned %llu of %llu KiB",
				   pid, pinned / KIB, limit / KIB);
	}
	if (hindered.count)
		report_processes(subject, HWCNT_WARNING, &hindered);
	else if (small.count)
		report_processes(subject, HWCNT_NOTE, &small);
}
