// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>

#include "endpoint.h"

static void *made(void *object, const char *what)
{
	if (!object)
		err(1, "cannot create %s", what);
	return object;
}

void endpoint_start(struct endpoint *endpoint)
{
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		if (raw_qp_move(endpoint->qp, state))
			errx(1, "cannot move a QP to state %d", state);
}

struct endpoint endpoint_open(struct ibv_context *context, struct endpoint_options options)
{
	struct ibv_cq_init_attr_ex cq = { .cqe = options.cq_depth ? options.cq_depth :
								    2 * options.depth,
					  .wc_flags = options.wc_flags };
	struct ibv_qp_init_attr qp = {
		.cap = { options.depth, options.depth, ENDPOINT_SGES, ENDPOINT_SGES,
			 ENDPOINT_INLINE },
		.qp_type = IBV_QPT_RAW_PACKET,
	};
	struct ibv_pd *pd = made(ibv_alloc_pd(context), "a PD");
	struct endpoint endpoint = { .slots = made(calloc(options.depth, SLOT_SIZE), "buffers") };

	if (options.has_channel)
		endpoint.channel = cq.channel = made(ibv_create_comp_channel(context), "a channel");
	endpoint.cq_ex = made(ibv_create_cq_ex(context, &cq), "a CQ");
	endpoint.cq = qp.send_cq = qp.recv_cq = ibv_cq_ex_to_cq(endpoint.cq_ex);
	endpoint.mr = made(ibv_reg_mr(pd, endpoint.slots, (size_t)options.depth * SLOT_SIZE,
				      IBV_ACCESS_LOCAL_WRITE),
			   "a region");
	endpoint.qp = made(ibv_create_qp(pd, &qp), "a QP");
	endpoint_start(&endpoint);
	return endpoint;
}

int endpoint_close(struct endpoint *endpoint)
{
	int failed = ibv_dereg_mr(endpoint->mr) || raw_qp_destroy(endpoint->qp) ||
		     (endpoint->channel && ibv_destroy_comp_channel(endpoint->channel));

	free(endpoint->slots);
	return failed;
}

struct ibv_sge endpoint_sge(const struct endpoint *endpoint, uint32_t slot, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)endpoint->slots[slot], length, endpoint->mr->lkey };
}

int endpoint_post(struct endpoint *endpoint, uint32_t first_slot, uint32_t count)
{
	int error = 0;

	for (uint32_t slot = first_slot; !error && slot < first_slot + count; slot++) {
		struct ibv_sge sge = endpoint_sge(endpoint, slot, SLOT_SIZE);
		struct ibv_recv_wr wr = { .wr_id = slot, .sg_list = &sge, .num_sge = 1 }, *bad;

		error = ibv_post_recv(endpoint->qp, &wr, &bad);
	}
	return error;
}

int endpoint_send(struct endpoint *endpoint, const struct frame_desc *desc)
{
	struct ibv_sge sge = {};
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED | IBV_SEND_INLINE,
	};
	struct frame frame;

	frame_build(&frame, desc);
	sge.addr = (uintptr_t)frame.data;
	sge.length = frame.length;
	return ibv_post_send(endpoint->qp, &wr, &bad);
}
