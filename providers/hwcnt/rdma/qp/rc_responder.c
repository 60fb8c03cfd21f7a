// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The RC responder: what it does with each request, in or out of sequence. */
#include "state.h"

void rc_refuse(struct roce_qp *qp, u32 psn, enum outcome outcome)
{
	static const struct {
		u8 syndrome;
		enum ibv_wc_status status; /* of a receive request that is in use */
		enum ibv_event_type event; /* if none is */
	} errors[] = {
		[OUTCOME_INVALID] = { HWCNT_SYNDROME_INVALID_REQUEST, IBV_WC_REM_INV_REQ_ERR,
				      IBV_EVENT_QP_REQ_ERR },
		[OUTCOME_MISALIGNED] = { HWCNT_SYNDROME_INVALID_REQUEST, IBV_WC_REM_INV_REQ_ERR,
					 IBV_EVENT_QP_ACCESS_ERR },
		[OUTCOME_NO_ACCESS] = { HWCNT_SYNDROME_ACCESS, IBV_WC_LOC_ACCESS_ERR,
					IBV_EVENT_QP_ACCESS_ERR },
		[OUTCOME_TOO_LONG] = { HWCNT_SYNDROME_INVALID_REQUEST, IBV_WC_LOC_LEN_ERR,
				       IBV_EVENT_QP_REQ_ERR },
		[OUTCOME_BAD_BUFFER] = { HWCNT_SYNDROME_OPERATIONAL, IBV_WC_LOC_PROT_ERR,
					 IBV_EVENT_QP_FATAL },
	};

	rc_acknowledge(qp, psn, errors[outcome].syndrome);
	if (qp->verbs->state == IBV_QPS_ERR)
		return;
	if (outcome == OUTCOME_NO_ACCESS)
		COUNT(qp, resp_remote_access_errors);
	if (qp->responder.has_buffer)
		fail_receive(qp, errors[outcome].status);
	else
		raise_event(qp, errors[outcome].event);
	enter_error_state_responding(qp);
}

static u32 count_new_responses(const struct responder *responder)
{
	u32 count = 0;

	for (u32 i = 0; i < responder->response_count; i++)
		count += !responder->tables->queue[(responder->first_response + i) % MAX_RESPONSES]
				  .is_repeated;
	return count;
}

static bool may_begin_response(const struct roce_qp *qp, const struct roce_packet *packet,
			       int access)
{
	return !qp->responder.is_in_message && !packet->payload_size &&
	       qp->attr.qp_access_flags & access &&
	       count_new_responses(&qp->responder) < qp->attr.max_dest_rd_atomic;
}

static enum outcome queue_read(struct roce_qp *qp, const struct hwcnt_headers *headers, u32 msn,
			       bool is_repeated)
{
	const struct ibv_sge range = { headers->address, headers->dma_length, headers->rkey };
	const struct response response = {
		.address = range.addr,
		.psn = headers->psn,
		.length = range.length,
		.rkey = range.lkey,
		.msn = msn,
		.is_repeated = is_repeated,
	};

	if (!(qp->attr.qp_access_flags & IBV_ACCESS_REMOTE_READ) ||
	    range.length > HWCNT_MAX_RDMA_MESSAGE)
		return OUTCOME_INVALID;
	if (!remote_allows(qp->verbs->ibv.pd, &range, IBV_ACCESS_REMOTE_READ))
		return OUTCOME_NO_ACCESS;
	rc_queue_response(qp, &response);
	return OUTCOME_DONE;
}

static enum outcome take_read(struct roce_qp *qp, const struct roce_packet *packet)
{
	struct responder *responder = &qp->responder;
	const struct hwcnt_headers *headers = &packet->headers;
	enum outcome outcome = OUTCOME_INVALID;

	if (may_begin_response(qp, packet, IBV_ACCESS_REMOTE_READ))
		outcome = queue_read(qp, headers, responder->msn + 1, false);
	if (outcome)
		return outcome;
	responder->msn++;
	responder->expected_psn =
		(headers->psn + hwcnt_read_psns(headers->dma_length, qp->mtu)) & HWCNT_PSN_MASK;
	if (qp->verbs->cntrs[ABI_CNTR_REMOTE_READ])
		responder->tables->reads[responder->read_count++ % HWCNT_MAX_READS] =
			(struct counted_read){
				.last_psn = (responder->expected_psn - 1) & HWCNT_PSN_MASK,
				.length = headers->dma_length,
			};
	return OUTCOME_DONE;
}

static enum outcome take_atomic(struct roce_qp *qp, const struct roce_packet *packet)
{
	struct responder *responder = &qp->responder;
	const struct hwcnt_headers *headers = &packet->headers;
	struct response response = { .psn = headers->psn, .is_atomic = true };

	if (!packet->opcode->offsets[HWCNT_ATOMIC_ETH] ||
	    !may_begin_response(qp, packet, IBV_ACCESS_REMOTE_ATOMIC))
		return OUTCOME_INVALID;
	if (headers->address % ATOMIC_SIZE)
		return OUTCOME_MISALIGNED;
	if (!remote_atomic(qp->verbs->ibv.pd, headers, &response.original))
		return OUTCOME_NO_ACCESS;
	response.msn = ++responder->msn;
	responder->expected_psn = (headers->psn + 1) & HWCNT_PSN_MASK;
	responder->tables->atomics[responder->atomic_count++ % HWCNT_MAX_READS] = response;
	rc_queue_response(qp, &response);
	return OUTCOME_DONE;
}

static enum outcome take_payload(struct roce_qp *qp, const struct roce_packet *packet)
{
	enum outcome outcome = place_payload(qp, packet);
	bool is_last = ends_message(packet->opcode->place);

	if (outcome)
		return outcome;
	qp->responder.msn += is_last;
	/* First, since the program may destroy the QP once it has the completion. */
	if (packet->headers.ack_request)
		rc_acknowledge(qp, packet->headers.psn, HWCNT_SYNDROME_ACK);
	if (is_last)
		finish_message(qp, packet);
	return OUTCOME_DONE;
}

static enum outcome take_expected(struct roce_qp *qp, const struct roce_packet *packet)
{
	switch (packet->opcode->operation) {
	case HWCNT_OPERATION_SEND:
	case HWCNT_OPERATION_WRITE:
		return take_payload(qp, packet);
	case HWCNT_OPERATION_READ:
		return take_read(qp, packet);
	case HWCNT_OPERATION_ATOMIC:
		return take_atomic(qp, packet);
	default:
		return OUTCOME_INVALID;
	}
}

static void repeat_atomic(struct roce_qp *qp, u32 psn)
{
	const struct responder *responder = &qp->responder;

	for (u64 age = 1; age <= MIN(responder->atomic_count, HWCNT_MAX_READS); age++) {
		struct response response =
			responder->tables
				->atomics[(responder->atomic_count - age) % HWCNT_MAX_READS];

		if (response.psn != psn)
			continue;
		response.is_repeated = true;
		rc_abandon_responses(qp, psn);
		rc_queue_response(qp, &response);
		return;
	}
}

/*
 * A duplicate that cannot be answered is dropped, and fails no QP: it may be a stray copy of a read
 * that completed long ago, and whose region has gone since.
 */
static void take_duplicate(struct roce_qp *qp, const struct roce_packet *packet, u32 behind)
{
	const struct responder *responder = &qp->responder;
	const struct hwcnt_headers *headers = &packet->headers;

	COUNT(qp, duplicate_request);
	if (packet->opcode->operation == HWCNT_OPERATION_ATOMIC) {
		repeat_atomic(qp, headers->psn);
	} else if (packet->opcode->operation != HWCNT_OPERATION_READ) {
		if (headers->ack_request && !responder->has_acknowledgement)
			rc_acknowledge(qp, responder->expected_psn - 1, HWCNT_SYNDROME_ACK);
	} else if (hwcnt_read_psns(headers->dma_length, qp->mtu) <= behind) {
		rc_abandon_responses(qp, headers->psn);
		queue_read(qp, headers, responder->msn, true);
	}
}

void rc_take_request(struct roce_qp *qp, const struct roce_packet *packet)
{
	struct responder *responder = &qp->responder;
	u32 psn = packet->headers.psn;
	s32 ahead = hwcnt_psn_distance(psn, responder->expected_psn);
	enum outcome outcome;

	if (ahead < 0) {
		take_duplicate(qp, packet, -ahead);
		return;
	}
	if (ahead > 0) {
		if (responder->is_in_gap)
			return;
		COUNT(qp, out_of_sequence);
		responder->is_in_gap = true;
		rc_acknowledge(qp, responder->expected_psn, HWCNT_SYNDROME_SEQUENCE);
		return;
	}

	/* A NAK that has yet to leave is out of date now. */
	if (responder->is_in_gap)
		responder->has_acknowledgement = false;
	outcome = roce_packet_is_refused(packet) ? OUTCOME_NO_BUFFER : take_expected(qp, packet);
	responder->is_in_gap = outcome == OUTCOME_NO_BUFFER;
	if (outcome == OUTCOME_NO_BUFFER) {
		COUNT(qp, out_of_buffer);
		rc_acknowledge(qp, psn, HWCNT_SYNDROME_RNR | qp->attr.min_rnr_timer);
	} else if (outcome) {
		rc_refuse(qp, psn, outcome);
	}
}
