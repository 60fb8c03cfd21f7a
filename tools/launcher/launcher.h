/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Starts hwcnt on many hosts with the cluster's own launcher, and exchanges messages with those
 * agents. agent.h is the other side. All of this exits with a message on failure.
 */
#ifndef HWCNT_LAUNCHER_H
#define HWCNT_LAUNCHER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ALL_HOSTS SIZE_MAX

/* What it points to must last as long as the launcher. */
struct launch {
	/* For the shell. {} stands for the hosts, with commas between them. */
	const char *command;
	const char *const *hosts;
	size_t host_count;
	/* Each host runs "hwcnt SUBCOMMAND --agent=WORD", and gets @arguments from agent_start().
	 */
	const char *subcommand;
	const char *const *arguments; /* ended by NULL */
	/* An agent ends itself after so long, even if it is cut off from this host. */
	uint64_t lifetime_ns;
	/* For launcher_send(). The launcher must then copy its input to every task. */
	bool has_input;
};

enum launcher_event_type {
	LAUNCHER_JOINED, /* the host's agent has started */
	LAUNCHER_MESSAGE,
	LAUNCHER_LOST, /* nothing more will come from the host */
};

struct launcher_event {
	enum launcher_event_type type;
	size_t host; /* an index into the hosts */
	/* Of a message. A NUL follows it, and it lasts until the next launcher_wait(). */
	char *data;
	size_t size;
};

struct launcher *launcher_start(const struct launch *launch);
/*
 * Queues a message for ALL_HOSTS, or for one that has joined. launcher_wait() sends it. A launcher
 * with a limit on fan-out starts further agents only when earlier ones have ended.
 */
void launcher_send(struct launcher *launcher, size_t host, const void *data, size_t size);
/* Returns false at @deadline_ns, which is of monotonic_ns(), or when the launcher has ended. */
bool launcher_wait(struct launcher *launcher, uint64_t deadline_ns, struct launcher_event *event);
/* Why an answer of @host is missing, as a phrase that follows its name. The caller frees it. */
char *launcher_explain(const struct launcher *launcher, size_t host);
/* Prints the launcher's last lines on standard error, if some host has not joined. */
void launcher_report(const struct launcher *launcher);
/* Ends the launcher and the agents. So does the end of this process, even by SIGKILL. */
void launcher_finish(struct launcher *launcher);

#endif
