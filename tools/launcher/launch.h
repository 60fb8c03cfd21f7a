/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What is to be started, and where. */
#ifndef HWCNT_LAUNCHER_LAUNCH_H
#define HWCNT_LAUNCHER_LAUNCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What it points to must last as long as the launcher. */
struct launch {
	/* For the shell. {} stands for the hosts, with commas between them. */
	const char *command;
	const char *const *hosts;
	size_t host_count;
	/*
	 * Each host runs "hwcnt SUBCOMMAND --agent=WORD", and gets @arguments from agent_start().
	 */
	const char *subcommand;
	const char *program; /* for the shell, in place of "hwcnt". May be NULL */
	const char *const *arguments; /* ended by NULL */
	/*
	 * An agent ends itself after so long with no input, since it may be cut off from this host.
	 * With @has_input, launcher_wait() sends some in time.
	 */
	uint64_t lifetime_ns;
	/* For launcher_send(). The launcher must then copy its input to every task. */
	bool has_input;
};

#endif
