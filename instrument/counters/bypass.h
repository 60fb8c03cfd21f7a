/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Notices that a program drives a QP through its queues' memory, with no verb. Without the preload
 * library nothing sees it ask for the addresses, so this asks for them too, and looks for changes
 * to a queue on which no post was seen.
 */
#ifndef HWCNT_COUNTERS_BYPASS_H
#define HWCNT_COUNTERS_BYPASS_H

#include "traces.h"

struct bypass {
	pthread_mutex_t lock;
	atomic_bool is_looking;
	unsigned int generation; /* a forked child may not have the memory */
	unsigned int pauses;
	bool has_started;
	atomic_bool has_bound_window;
	struct traces traces;
	/* As they were when it last began to look. */
	uint64_t digests[TRACED_QUEUES];
	uint32_t completions;
};

/* Does nothing the second time. Returns 0 or an errno. */
int bypass_start(struct bypass *bypass, struct tracked_qp *qp);
/* Marks the record of @qp if it finds any. */
void bypass_check(struct bypass *bypass, struct tracked_qp *qp);
/* Checks, and then leaves the memory alone while the provider changes or frees it. */
void bypass_pause(struct bypass *bypass, struct tracked_qp *qp);
void bypass_resume(struct bypass *bypass, struct tracked_qp *qp);

#endif
