/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The memory in which a QP's work shows, whoever posts it, on the cards that give it out. */
#ifndef HWCNT_COUNTERS_TRACES_H
#define HWCNT_COUNTERS_TRACES_H

#include "calls/calls.h"

enum traced_queue {
	TRACED_SENDS,
	TRACED_RECEIVES,
	TRACED_QUEUES,
	TRACED_EFA_CQ = TRACED_QUEUES,
};

struct traces {
	struct trace {
		enum traced_queue queue;
		const void *start;
		uint32_t size;
		uint32_t entry_size; /* of a CQ */
	} all[4];
	size_t count;
};

/* Returns false if there are none. It changes nothing in the provider. */
bool traces_find(const struct tracked_qp *qp, struct traces *traces);
/* Changes when @queue is posted to. */
uint64_t traces_digest(const struct traces *traces, enum traced_queue queue);
/* Those of the QP's requests that its CQs still hold, polled or not. */
uint32_t traces_count_completions(const struct traces *traces, const struct tracked_qp *qp);

#endif
