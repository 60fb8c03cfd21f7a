// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How many receives each SRQ holds. They belong to a QP only when they complete. */
#include <errno.h>
#include <stdlib.h>
#include <utlist.h>

#include "hooks.h"

struct tracked_srq *track_srq(struct tracked_context *context, struct ibv_srq *ibv)
{
	struct tracked_srq *srq = map_find(key_of(ibv));

	if (srq)
		return srq;
	srq = allocate_lines(sizeof(*srq));
	if (!srq || !map_add(key_of(ibv), srq)) {
		free(srq);
		return NULL;
	}
	srq->ibv = ibv;
	DL_APPEND(context->srqs, srq);
	return srq;
}

void forget_srq(struct tracked_context *context, struct tracked_srq *srq)
{
	if (srq->ibv)
		map_remove(key_of(srq->ibv));
	DL_DELETE(context->srqs, srq);
	free(srq);
}

static struct tracked_srq *find_or_track(struct tracked_context *context, struct ibv_srq *ibv)
{
	struct tracked_srq *srq = map_find(key_of(ibv));
	int error = errno;

	if (srq)
		return srq;
	tracking_lock();
	srq = track_srq(context, ibv);
	tracking_unlock();
	errno = error;
	return srq;
}

/* The list may have no end, and no SRQ is deeper than this. */
#define LONGEST_LIST (1 << 24)

static int64_t count_until(const struct ibv_recv_wr *wr, const struct ibv_recv_wr *end)
{
	int64_t count = 0;

	for (; wr && wr != end && count < LONGEST_LIST; wr = wr->next)
		count++;
	return count;
}

int hook_post_srq(struct ibv_srq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct tracked_context *context = find_context(ibv->context);
	struct tracked_srq *srq = find_or_track(context, ibv);
	int64_t count;
	int error;

	if (!srq)
		return context->real.post_srq_recv(ibv, wr, bad_wr);
	count = count_until(wr, NULL);
	srq->receives += count;
	error = context->real.post_srq_recv(ibv, wr, bad_wr);
	if (error)
		srq->receives -= count - count_until(wr, bad_wr && *bad_wr ? *bad_wr : wr);
	return error;
}

int hook_destroy_srq(struct ibv_srq *ibv)
{
	struct tracked_context *context = find_context(ibv->context);
	struct tracked_srq *srq = map_find(key_of(ibv));
	int error;

	if (!srq)
		return context->real.destroy_srq(ibv);
	/* Once the provider has freed it, another thread may get an SRQ at this address. */
	map_remove(key_of(ibv));
	error = context->real.destroy_srq(ibv);
	if (error) {
		map_add(key_of(ibv), srq);
		return error;
	}
	tracking_lock();
	srq->ibv = NULL;
	/* A device that is gone lets it be destroyed before its QPs. */
	if (!srq->qps)
		forget_srq(context, srq);
	tracking_unlock();
	return 0;
}
