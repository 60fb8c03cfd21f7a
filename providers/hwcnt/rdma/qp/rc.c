// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The reliable connection service. */
#include "state.h"

static void respond(struct roce_qp *qp)
{
	u32 psn;

	if (!rc_send_responses(qp, &psn))
		rc_refuse(qp, psn, OUTCOME_NO_ACCESS);
}

static void receive(struct roce_endpoint *endpoint, const struct roce_packet *packet)
{
	struct roce_qp *qp = qp_of(endpoint);
	bool was_owing = qp->responder.response_count;

	if (!admit_packet(qp, packet))
		return;
	if (packet->opcode->is_response) {
		rc_take_response(qp, packet);
		return;
	}
	rc_take_request(qp, packet);
	if (was_owing || qp->responder.response_count)
		respond(qp);
}

static void transmit(struct roce_endpoint *endpoint)
{
	struct roce_qp *qp = qp_of(endpoint);

	if (qp->responder.response_count)
		respond(qp);
	rc_send_requests(qp);
}

const struct service rc_service = {
	.ops = { .receive = receive, .transmit = transmit, .fail = fail_fatally },
	.transport = HWCNT_ROCE_RC,
	.opcodes = 1 << IBV_WR_SEND | 1 << IBV_WR_SEND_WITH_IMM | 1 << IBV_WR_RDMA_WRITE |
		   1 << IBV_WR_RDMA_WRITE_WITH_IMM | 1 << IBV_WR_RDMA_READ |
		   1 << IBV_WR_ATOMIC_CMP_AND_SWP | 1 << IBV_WR_ATOMIC_FETCH_AND_ADD,
};
