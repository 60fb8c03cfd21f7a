/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Keeps many tasks' queries in flight, and at most one of each. */
#ifndef HWCNT_FABRIC_ROUNDS_H
#define HWCNT_FABRIC_ROUNDS_H

#include "mad/transport.h"

/* The low half of a query's id is its task's index. */
#define MAX_TASKS 0x10000
/*
 * These share a lane with the subnet manager's own, which has no flow control. opensm does so too.
 */
#define SUBNET_WINDOW 4
#define SUBNET_TRIES 4

/* The first member of whatever asks one query after another. */
struct task {
	struct route route;

	/* For rounds.c alone. */
	struct query query;
	uint64_t sent_ns;
	struct task **list;
	struct task *prev, *next;
};

struct task_kind {
	size_t size;
	unsigned int subnet_window;
	/* Returns false once the task is done. The query needs no id. */
	bool (*ask)(const struct task *task, struct query *query);
	/* @data counts only with REPLY_GOOD. */
	void (*take)(struct task *task, enum reply reply, const uint8_t *data, uint64_t now_ns);
};

/*
 * Runs each task of the array to its end, and adds to *@datagrams. Returns the transport's error.
 */
int run_tasks(struct transport *transport, const struct task_kind *kind, void *tasks, size_t count,
	      uint64_t *datagrams);

#endif
