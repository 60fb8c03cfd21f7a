/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Waits for input, and meanwhile keeps the times of the reports and hears the user's interrupt. */
#ifndef HWCNT_REPLAY_WATCH_H
#define HWCNT_REPLAY_WATCH_H

#include <stdbool.h>
#include <stdint.h>

struct watch {
	uint64_t interval_ns; /* or 0 for no report before the last */
	void (*report)(void *argument);
	void *argument;
	bool wakes_at_reports; /* a wait ends when one is due, with no input too */

	bool has_started;
	bool is_interrupted;
	int signals;
	unsigned int last_reads;
	uint64_t due_ns;
};

/* Returns false if the input is to end here. From the first call on, SIGINT and SIGTERM do that. */
bool watch_wait(struct watch *watch, int fd);

#endif
