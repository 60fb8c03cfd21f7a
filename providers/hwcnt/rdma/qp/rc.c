// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The reliable connection service. */
#include "state.h"

static void respond(struct roce_qp *qp)
{
	u32 psn;

	if (!rc_send_responses(qp, &psn))
		rc_refuse(qp, psn, OUTCOME_NO_ACCESS);
}

static void take_request(struct roce_qp *qp, const struct roce_packet *packet)
{
	bool was_responding = qp->responder.response_count;

	rc_take_request(qp, packet);
	if (was_responding || qp->responder.response_count)
		respond(qp);
}

static bool lacks_buffer(struct roce_qp *qp, const struct roce_packet *packet)
{
	const struct hwcnt_bth_opcode *opcode = packet->opcode;

	return (opcode->operation == HWCNT_OPERATION_SEND || opcode->offsets[HWCNT_IMMDT]) &&
	       packet->headers.psn == qp->responder.expected_psn && !qp->responder.has_buffer &&
	       !count_buffers(buffers_of(qp->verbs));
}

/* A requester that retries without end loses nothing by an RNR NAK, and gets it at once. */
static bool deliver(struct roce_qp *qp, const struct roce_packet *packet)
{
	if (lacks_buffer(qp, packet) && !packet->not_ready &&
	    roce_peer_limits_rnr_retries(&qp->endpoint, &qp->path, qp->attr.dest_qp_num))
		return false;
	take_request(qp, packet);
	return true;
}

static void receive(struct roce_endpoint *endpoint, const struct roce_packet *packet)
{
	struct roce_qp *qp = qp_of(endpoint);

	if (!admit_packet(qp, packet))
		return;
	if (packet->opcode->is_response)
		rc_take_response(qp, packet);
	else
		deliver_or_hold(qp, packet);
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
	.deliver = deliver,
	.refuse = take_request,
};
