// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How an RC or UC QP puts a send or a write together. Nothing in a packet is trusted. */
#include <endian.h>

#include "state.h"

bool admit_packet(struct roce_qp *qp, const struct roce_packet *packet)
{
	const struct hwcnt_route *own = &qp->path.route;
	enum ibv_qp_state state = qp->verbs->state;

	if (state < IBV_QPS_RTR || state == IBV_QPS_ERR ||
	    packet->opcode->transport != qp->service->transport ||
	    memcmp(&packet->route.source, &own->destination, sizeof(own->destination)) != 0 ||
	    memcmp(&packet->route.destination, &own->source, sizeof(own->source)) != 0)
		return false;
	if (state == IBV_QPS_RTR && !qp->responder.has_received)
		raise_event(qp, IBV_EVENT_COMM_EST);
	qp->responder.has_received = true;
	return true;
}

static bool has_immediate(const struct roce_packet *packet)
{
	return packet->opcode->offsets[HWCNT_IMMDT];
}

static bool fits_message(const struct roce_qp *qp, const struct roce_packet *packet)
{
	const struct responder *responder = &qp->responder;
	const struct hwcnt_bth_opcode *opcode = packet->opcode;

	/* There are no keys that a peer could invalidate. */
	if (opcode->offsets[HWCNT_IETH])
		return false;
	if (starts_message(opcode->place) == responder->is_in_message ||
	    (responder->is_in_message && opcode->operation != responder->operation))
		return false;
	if (ends_message(opcode->place))
		return packet->payload_size <= qp->mtu;
	return packet->payload_size == qp->mtu;
}

static enum outcome place_send(struct roce_qp *qp, const struct roce_packet *packet, u32 offset)
{
	const struct hwcnt_buffer *buffer = qp->responder.buffer;

	if (!take_buffer(qp))
		return OUTCOME_NO_BUFFER;
	if ((u64)offset + packet->payload_size > MIN(buffer_length(buffer), HWCNT_MAX_RDMA_MESSAGE))
		return OUTCOME_TOO_LONG;
	if (!scatter(receive_pd(qp->verbs), buffer->pieces, buffer->count, offset, packet->payload,
		     packet->payload_size))
		return OUTCOME_BAD_BUFFER;
	return OUTCOME_DONE;
}

/* All of the range is checked first, so that a write which is refused changes nothing. */
static enum outcome begin_write(struct roce_qp *qp, const struct hwcnt_headers *headers)
{
	const struct ibv_sge range = { headers->address, headers->dma_length, headers->rkey };
	struct responder *responder = &qp->responder;

	if (!(qp->attr.qp_access_flags & IBV_ACCESS_REMOTE_WRITE) ||
	    range.length > HWCNT_MAX_RDMA_MESSAGE)
		return OUTCOME_INVALID;
	if (!remote_allows(qp->verbs->ibv.pd, &range, IBV_ACCESS_REMOTE_WRITE))
		return OUTCOME_NO_ACCESS;
	responder->address = range.addr;
	responder->rkey = range.lkey;
	responder->length = range.length;
	return OUTCOME_DONE;
}

static enum outcome place_write(struct roce_qp *qp, const struct roce_packet *packet, u32 offset)
{
	const struct responder *responder = &qp->responder;
	enum hwcnt_place place = packet->opcode->place;
	enum outcome outcome =
		starts_message(place) ? begin_write(qp, &packet->headers) : OUTCOME_DONE;
	const struct ibv_sge range = { responder->address + offset, packet->payload_size,
				       responder->rkey };
	u32 left = responder->length - offset;

	if (outcome)
		return outcome;
	if (ends_message(place) ? range.length != left : range.length >= left)
		return OUTCOME_INVALID;
	if (has_immediate(packet) && !take_buffer(qp))
		return OUTCOME_NO_BUFFER;
	if (!remote_write(qp->verbs->ibv.pd, &range, packet->payload))
		return OUTCOME_NO_ACCESS;
	return OUTCOME_DONE;
}

enum outcome place_payload(struct roce_qp *qp, const struct roce_packet *packet)
{
	struct responder *responder = &qp->responder;
	const struct hwcnt_bth_opcode *opcode = packet->opcode;
	u32 offset = starts_message(opcode->place) ? 0 : responder->received;
	enum outcome outcome;

	if (!fits_message(qp, packet))
		return OUTCOME_INVALID;
	if (opcode->operation == HWCNT_OPERATION_SEND)
		outcome = place_send(qp, packet, offset);
	else
		outcome = place_write(qp, packet, offset);
	if (outcome)
		return outcome;
	responder->operation = opcode->operation;
	responder->received = offset + packet->payload_size;
	responder->is_in_message = !ends_message(opcode->place);
	responder->expected_psn = (packet->headers.psn + 1) & HWCNT_PSN_MASK;
	return OUTCOME_DONE;
}

void finish_message(struct roce_qp *qp, const struct roce_packet *packet)
{
	bool is_send = packet->opcode->operation == HWCNT_OPERATION_SEND;
	struct hwcnt_completion completion;

	if (!is_send)
		hwcnt_count_completion(qp->verbs->cntrs[ABI_CNTR_REMOTE_WRITE], IBV_WC_SUCCESS,
				       qp->responder.received);
	if (!is_send && !has_immediate(packet))
		return;
	completion = (struct hwcnt_completion){
		.length = qp->responder.received,
		.immediate = htobe32(packet->headers.immediate),
		.source_qp = qp->attr.dest_qp_num,
		.opcode = is_send ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM,
		.flags = has_immediate(packet) ? IBV_WC_WITH_IMM : 0,
	};
	complete_receive(qp, &completion, packet->headers.solicited);
}
