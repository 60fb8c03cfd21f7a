// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The unreliable connection service. A message that lacks a packet, or is refused, is dropped. */
#include "state.h"

static bool deliver(struct roce_qp *qp, const struct roce_packet *packet)
{
	struct responder *responder = &qp->responder;
	enum hwcnt_place place = packet->opcode->place;
	enum outcome outcome;

	if (!admit_packet(qp, packet))
		return true;
	if (starts_message(place) || packet->headers.psn != responder->expected_psn)
		responder->is_in_message = false;
	outcome = place_payload(qp, packet);
	if (outcome == OUTCOME_NO_BUFFER)
		return false;
	if (outcome == OUTCOME_TOO_LONG || outcome == OUTCOME_BAD_BUFFER) {
		fail_receive(qp, outcome == OUTCOME_TOO_LONG ? IBV_WC_LOC_LEN_ERR :
							       IBV_WC_LOC_PROT_ERR);
		enter_error_state(qp);
	} else if (outcome) {
		responder->is_in_message = false;
	} else if (ends_message(place)) {
		finish_message(qp, packet);
	}
	return true;
}

const struct service uc_service = {
	.ops = { .receive = receive_unreliably,
		 .transmit = transmit_unreliably,
		 .fail = fail_fatally },
	.transport = HWCNT_ROCE_UC,
	.opcodes = 1 << IBV_WR_SEND | 1 << IBV_WR_SEND_WITH_IMM | 1 << IBV_WR_RDMA_WRITE |
		   1 << IBV_WR_RDMA_WRITE_WITH_IMM,
	.deliver = deliver,
	.refuse = drop_for_want_of_buffer,
};
