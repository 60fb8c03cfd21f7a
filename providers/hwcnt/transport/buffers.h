/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The receive requests that are posted to a QP or an SRQ, oldest first. */
#ifndef HWCNT_BUFFERS_H
#define HWCNT_BUFFERS_H

#include <errno.h>
#include <stdlib.h>

#include "objects.h"

static inline struct hwcnt_buffers *buffers_of(struct hwcnt_qp *qp)
{
	return qp->ibv.srq ? &to_srq(qp->ibv.srq)->buffers : &qp->receives.buffers;
}

/* Whose regions those buffers lie in. */
static inline struct ibv_pd *receive_pd(const struct hwcnt_qp *qp)
{
	return qp->ibv.srq ? qp->ibv.srq->pd : qp->ibv.pd;
}

static inline u32 count_buffers(const struct hwcnt_buffers *buffers)
{
	return hwcnt_load_acquire(&buffers->posted) - hwcnt_load(&buffers->taken);
}

static inline struct hwcnt_buffer *buffer_at(const struct hwcnt_buffers *buffers, u32 position)
{
	return (struct hwcnt_buffer *)(buffers->slots +
				       (size_t)(position & buffers->mask) * buffers->stride);
}

static inline u64 buffer_length(const struct hwcnt_buffer *buffer)
{
	u64 length = 0;

	for (u32 i = 0; i < buffer->count; i++)
		length += buffer->pieces[i].length;
	return length;
}

static inline int hwcnt_alloc_buffers(struct hwcnt_buffers *buffers, u32 depth, u32 max_pieces)
{
	*buffers = (struct hwcnt_buffers){
		.depth = depth,
		.max_pieces = max_pieces,
		.mask = power_of_two_from(depth) - 1,
		.stride = sizeof(struct hwcnt_buffer) + max_pieces * sizeof(struct ibv_sge),
	};
	buffers->slots = calloc(buffers->mask + 1, buffers->stride);
	return buffers->slots ? 0 : ENOMEM;
}

static inline int add_buffer(struct hwcnt_buffers *buffers, u32 position,
			     const struct ibv_recv_wr *wr)
{
	struct hwcnt_buffer *buffer = buffer_at(buffers, position);

	if (wr->num_sge < 0 || (u32)wr->num_sge > buffers->max_pieces)
		return EINVAL;
	if (position - hwcnt_load_acquire(&buffers->taken) >= buffers->depth)
		return ENOMEM;
	buffer->wr_id = wr->wr_id;
	buffer->count = wr->num_sge;
	for (int i = 0; i < wr->num_sge; i++)
		buffer->pieces[i] = wr->sg_list[i];
	return 0;
}

/* Leaves @wr at the request that was refused. */
static inline int hwcnt_add_buffers(struct hwcnt_buffers *buffers, struct ibv_recv_wr **wr)
{
	u32 posted = buffers->posted;
	int error = 0;

	while (*wr && !(error = add_buffer(buffers, posted, *wr))) {
		*wr = (*wr)->next;
		posted++;
	}
	hwcnt_store_release(&buffers->posted, posted);
	return error;
}

#endif
