/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Starts hwcnt on many hosts with the cluster's own launcher, and exchanges messages with those
 * agents. agent.h is the other side. All of this exits with a message on failure.
 */
#ifndef HWCNT_LAUNCHER_H
#define HWCNT_LAUNCHER_H

#include "launch.h"

#define ALL_HOSTS SIZE_MAX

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
