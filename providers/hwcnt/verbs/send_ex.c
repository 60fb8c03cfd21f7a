// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sending through struct ibv_qp_ex, whose calls build the list that ibv_post_send() would take. */
#include <stdlib.h>
#include <string.h>

#include "provider.h"

struct hwcnt_builder {
	pthread_mutex_t lock; /* from ibv_wr_start() to ibv_wr_complete() or ibv_wr_abort() */
	u32 count;
	int error; /* the first, since the calls that build return nothing */
	size_t stride;
	_Alignas(struct ibv_send_wr) char requests[];
};

/* The QP's most pieces are followed by its most inline bytes. */
struct request {
	struct ibv_send_wr wr;
	struct ibv_sge pieces[];
};

static struct hwcnt_builder *builder_of(struct ibv_qp_ex *ex)
{
	return to_qp(&ex->qp_base)->builder;
}

static const struct ibv_qp_cap *cap_of(struct ibv_qp_ex *ex)
{
	return &to_qp(&ex->qp_base)->cap;
}

static struct request *request_at(struct hwcnt_builder *builder, u32 index)
{
	return (struct request *)(builder->requests + index * builder->stride);
}

static void start(struct ibv_qp_ex *ex)
{
	struct hwcnt_builder *builder = builder_of(ex);

	pthread_mutex_lock(&builder->lock);
	builder->count = 0;
	builder->error = 0;
}

/* Returns NULL if the list has failed. */
static struct ibv_send_wr *add_request(struct ibv_qp_ex *ex, enum ibv_wr_opcode opcode)
{
	struct hwcnt_builder *builder = builder_of(ex);
	struct request *request;

	if (!builder->error && builder->count == cap_of(ex)->max_send_wr)
		builder->error = ENOMEM;
	if (builder->error)
		return NULL;
	request = request_at(builder, builder->count);
	request->wr = (struct ibv_send_wr){
		.wr_id = ex->wr_id,
		.sg_list = request->pieces,
		.opcode = opcode,
		.send_flags = ex->wr_flags & ~IBV_SEND_INLINE, /* the setter decides that */
	};
	if (builder->count)
		request_at(builder, builder->count - 1)->wr.next = &request->wr;
	builder->count++;
	return &request->wr;
}

static void add_send(struct ibv_qp_ex *ex)
{
	add_request(ex, IBV_WR_SEND);
}

static void add_send_with_immediate(struct ibv_qp_ex *ex, __be32 immediate)
{
	struct ibv_send_wr *wr = add_request(ex, IBV_WR_SEND_WITH_IMM);

	if (wr)
		wr->imm_data = immediate;
}

static void add_rdma(struct ibv_qp_ex *ex, enum ibv_wr_opcode opcode, uint32_t rkey,
		     uint64_t address, __be32 immediate)
{
	struct ibv_send_wr *wr = add_request(ex, opcode);

	if (!wr)
		return;
	wr->wr.rdma.rkey = rkey;
	wr->wr.rdma.remote_addr = address;
	wr->imm_data = immediate;
}

static void add_write(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address)
{
	add_rdma(ex, IBV_WR_RDMA_WRITE, rkey, address, 0);
}

static void add_write_with_immediate(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address,
				     __be32 immediate)
{
	add_rdma(ex, IBV_WR_RDMA_WRITE_WITH_IMM, rkey, address, immediate);
}

static void add_read(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address)
{
	add_rdma(ex, IBV_WR_RDMA_READ, rkey, address, 0);
}

static void add_atomic(struct ibv_qp_ex *ex, enum ibv_wr_opcode opcode, uint32_t rkey,
		       uint64_t address, uint64_t compare_or_add, uint64_t swap)
{
	struct ibv_send_wr *wr = add_request(ex, opcode);

	if (!wr)
		return;
	wr->wr.atomic.rkey = rkey;
	wr->wr.atomic.remote_addr = address;
	wr->wr.atomic.compare_add = compare_or_add;
	wr->wr.atomic.swap = swap;
}

static void add_compare_and_swap(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address,
				 uint64_t compare, uint64_t swap)
{
	add_atomic(ex, IBV_WR_ATOMIC_CMP_AND_SWP, rkey, address, compare, swap);
}

static void add_fetch_and_add(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t address, uint64_t add)
{
	add_atomic(ex, IBV_WR_ATOMIC_FETCH_AND_ADD, rkey, address, add, 0);
}

/* The request that a setter is for, or NULL if the list has failed. */
static struct request *request_to_set(struct ibv_qp_ex *ex, bool fits)
{
	struct hwcnt_builder *builder = builder_of(ex);

	if (!builder->error && (!builder->count || !fits))
		builder->error = EINVAL;
	return builder->error ? NULL : request_at(builder, builder->count - 1);
}

static void set_address(struct ibv_qp_ex *ex, struct ibv_ah *ah, uint32_t qp, uint32_t qkey)
{
	struct request *request = request_to_set(ex, ex->qp_base.qp_type == IBV_QPT_UD);

	if (!request)
		return;
	request->wr.wr.ud.ah = ah;
	request->wr.wr.ud.remote_qpn = qp;
	request->wr.wr.ud.remote_qkey = qkey;
}

static void set_pieces(struct ibv_qp_ex *ex, size_t count, const struct ibv_sge *pieces)
{
	struct request *request = request_to_set(ex, count <= cap_of(ex)->max_send_sge);

	if (!request)
		return;
	for (size_t i = 0; i < count; i++)
		request->pieces[i] = pieces[i];
	request->wr.num_sge = (int)count;
}

static void set_piece(struct ibv_qp_ex *ex, uint32_t key, uint64_t address, uint32_t length)
{
	set_pieces(ex, 1, &(struct ibv_sge){ .addr = address, .length = length, .lkey = key });
}

static bool fits_inline(size_t room, size_t count, const struct ibv_data_buf *buffers)
{
	for (size_t i = 0; i < count; room -= buffers[i++].length)
		if (buffers[i].length > room)
			return false;
	return true;
}

static void set_inline_list(struct ibv_qp_ex *ex, size_t count, const struct ibv_data_buf *buffers)
{
	const struct ibv_qp_cap *cap = cap_of(ex);
	struct request *request =
		request_to_set(ex, fits_inline(cap->max_inline_data, count, buffers));
	u32 length = 0;
	char *bytes;

	if (!request)
		return;
	bytes = (char *)(request->pieces + cap->max_send_sge);
	for (size_t i = 0; i < count; length += buffers[i++].length)
		if (buffers[i].length)
			memcpy(bytes + length, buffers[i].addr, buffers[i].length);
	set_piece(ex, 0, (uintptr_t)bytes, length);
	request->wr.send_flags |= IBV_SEND_INLINE;
}

static void set_inline(struct ibv_qp_ex *ex, void *address, size_t length)
{
	set_inline_list(ex, 1, &(struct ibv_data_buf){ .addr = address, .length = length });
}

static void finish(struct ibv_qp_ex *ex)
{
	pthread_mutex_unlock(&builder_of(ex)->lock);
}

static int post(struct ibv_qp_ex *ex)
{
	struct hwcnt_builder *builder = builder_of(ex);
	struct hwcnt_qp *qp = to_qp(&ex->qp_base);
	int error = builder->error;

	if (!error && builder->count)
		error = qp->ops->post_whole(qp, &request_at(builder, 0)->wr);
	finish(ex);
	return error;
}

pthread_mutex_t *hwcnt_builder_lock(struct hwcnt_builder *builder)
{
	return &builder->lock;
}

int hwcnt_add_builder(struct hwcnt_qp *qp)
{
	size_t stride = sizeof(struct request) + qp->cap.max_send_sge * sizeof(struct ibv_sge) +
			roundup(qp->cap.max_inline_data, _Alignof(struct request));

	qp->builder = malloc(sizeof(*qp->builder) + qp->cap.max_send_wr * stride);
	if (!qp->builder)
		return ENOMEM;
	pthread_mutex_init(&qp->builder->lock, NULL);
	qp->builder->stride = stride;

	qp->ex.wr_start = start;
	qp->ex.wr_send = add_send;
	qp->ex.wr_send_imm = add_send_with_immediate;
	qp->ex.wr_rdma_write = add_write;
	qp->ex.wr_rdma_write_imm = add_write_with_immediate;
	qp->ex.wr_rdma_read = add_read;
	qp->ex.wr_atomic_cmp_swp = add_compare_and_swap;
	qp->ex.wr_atomic_fetch_add = add_fetch_and_add;
	qp->ex.wr_set_ud_addr = set_address;
	qp->ex.wr_set_sge = set_piece;
	qp->ex.wr_set_sge_list = set_pieces;
	qp->ex.wr_set_inline_data = set_inline;
	qp->ex.wr_set_inline_data_list = set_inline_list;
	qp->ex.wr_complete = post;
	qp->ex.wr_abort = finish;
	abi_mark_extended(&qp->ex);
	return 0;
}
