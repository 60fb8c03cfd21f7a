/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An observer gets a copy of each RoCE packet that any process of the run sends or receives, but
 * for those of the uplink, which the interface shows. It needs no port of its own. Only one thread
 * at a time may use it. Errors are positive errnos.
 */
#ifndef ROCE_OBSERVER_H
#define ROCE_OBSERVER_H

#include "hwcnt_run.h"

struct roce_observer;

/* A new one is not active. EUSERS if the run has RUN_OBSERVERS already. */
int roce_observer_create(struct run *run, struct roce_observer **created);
/* Only while it is active do the ports make copies. While it @drops, each waits for its verdict. */
void roce_observer_set(struct roce_observer *observer, bool is_active, bool drops);
/*
 * Gives @steer the packets so far, each after those that led to it. @steer returns true to drop
 * one. Returns false if packets were missed, and the observer is then no longer active.
 */
bool roce_observer_read(struct roce_observer *observer,
			bool (*steer)(void *argument, const struct hwcnt_frame *frame),
			void *argument);

/* Before a fork, and then one of the other two. The child goes on where the parent was. */
void roce_observer_prepare_fork(struct roce_observer *observer);
void roce_observer_resume_in_parent(struct roce_observer *observer);
/* After a failure, the observer is not active. */
int roce_observer_resume_in_child(struct roce_observer *observer);
/* In a child, for one that was not prepared for the fork. Accepts NULL. */
void roce_observer_forget(struct roce_observer *observer);

#endif
