/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The server's main thread waits here. Calls return 0 or an errno. */
#ifndef SERVER_LOOP_H
#define SERVER_LOOP_H

#include "hwcnt_run.h"

struct watch {
	int fd;
	/* It can be read, or has an error. This may close and free any watch. */
	void (*ready)(struct watch *watch);
};

struct loop_timer {
	void (*fire)(struct loop_timer *timer);
	struct watch watch;
};

int loop_open(void);
int loop_add(struct watch *watch);
/* Also closes its descriptor. */
void loop_remove(struct watch *watch);
int loop_add_timer(struct loop_timer *timer);
/* @due_ns is of run_clock_ns(), or 0 to stop it. Any thread may call this. */
void loop_set_timer(struct loop_timer *timer, u64 due_ns);
void loop_run(void) __attribute__((noreturn));

#endif
