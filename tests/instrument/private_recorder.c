// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>

#include "private_recorder.h"

/* In a list, so that no record counts as leaked. */
static struct kept {
	struct qp_record record;
	struct kept *next;
} * kept;

static struct qp_record *open_qp(struct tracked_qp *qp)
{
	struct kept *added = aligned_alloc(CACHE_LINE, sizeof(*added));

	if (!added)
		return NULL;
	memset(added, 0, sizeof(*added));
	added->next = kept;
	kept = added;
	return &added->record;
}

static void close_qp(struct tracked_qp *qp)
{
}

static struct cq_record *open_cq(struct tracked_cq *cq)
{
	return NULL;
}

static void extend_context(struct tracked_context *context)
{
}

static const struct recorder recorder = {
	.clock = RECORD_CLOCK_MONOTONIC,
	.open_qp = open_qp,
	.close_qp = close_qp,
	.open_cq = open_cq,
	.extend_context = extend_context,
	.extension_size = 1,
};

const struct qp_record *count_qp(struct ibv_qp *qp, const struct ibv_qp_init_attr *created)
{
	struct tracked_context *context;
	struct tracked_qp *tracked;

	if (track_context(qp->context, &recorder, &context) ||
	    track_qp(context, qp, created, &tracked))
		abort();
	return tracked->record;
}
