// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * What the RC responder sends. An acknowledgement never passes a response, whose loss it would
 * imply.
 */
#include "state.h"

static struct response *response_at(struct responder *responder, u32 index)
{
	return &responder->tables->queue[(responder->first_response + index) % MAX_RESPONSES];
}

static void drop_first_response(struct responder *responder)
{
	responder->first_response++;
	responder->response_count--;
}

static void send_acknowledgement(struct roce_qp *qp)
{
	struct responder *responder = &qp->responder;
	struct roce_outgoing packet = {
		.path = &qp->path,
		.headers = { .opcode =
				     response_opcode(HWCNT_OPERATION_ACKNOWLEDGE, HWCNT_PLACE_ONLY),
			     .dest_qp = qp->attr.dest_qp_num,
			     .psn = responder->acknowledged_psn,
			     .syndrome = responder->syndrome,
			     .msn = responder->msn },
		.never_waits = true,
	};

	responder->has_acknowledgement = false;
	roce_begin_packet(&qp->endpoint, &packet);
	roce_end_packet(&qp->endpoint, &packet);
}

void rc_acknowledge(struct roce_qp *qp, u32 psn, u8 syndrome)
{
	struct responder *responder = &qp->responder;

	responder->has_acknowledgement = true;
	responder->acknowledged_psn = psn & HWCNT_PSN_MASK;
	responder->syndrome = syndrome;
	if (!responder->response_count)
		send_acknowledgement(qp);
}

void rc_queue_response(struct roce_qp *qp, const struct response *response)
{
	struct responder *responder = &qp->responder;

	/* This leaves room for as many new ones as a QP can be set to take. */
	if (response->is_repeated && responder->response_count >= HWCNT_MAX_READS)
		return;
	/* A response acknowledges all before it. */
	if (!response->is_repeated)
		responder->has_acknowledgement = false;
	*response_at(responder, responder->response_count++) = *response;
}

void rc_abandon_responses(struct roce_qp *qp, u32 psn)
{
	struct responder *responder = &qp->responder;

	while (responder->response_count) {
		const struct response *last = response_at(responder, responder->response_count - 1);

		if (hwcnt_psn_distance(last->psn + hwcnt_read_psns(last->length, qp->mtu), psn) <=
		    0)
			break;
		responder->response_count--;
	}
}

static void count_read(struct roce_qp *qp, u32 last_psn)
{
	const struct responder *responder = &qp->responder;

	for (u64 age = 1; age <= MIN(responder->read_count, HWCNT_MAX_READS); age++) {
		struct counted_read *read =
			&responder->tables->reads[(responder->read_count - age) % HWCNT_MAX_READS];

		if (read->last_psn != last_psn)
			continue;
		if (!read->is_counted)
			hwcnt_count_completion(qp->verbs->cntrs[ABI_CNTR_REMOTE_READ],
					       IBV_WC_SUCCESS, read->length);
		read->is_counted = true;
		return;
	}
}

enum sending {
	SENT,
	MUST_WAIT,
	REGION_GONE,
};

static enum sending send_packet(struct roce_qp *qp, struct response *response)
{
	const struct ibv_sge range = { response->address, MIN(response->length, qp->mtu),
				       response->rkey };
	bool is_last = response->length <= qp->mtu;
	struct roce_outgoing packet = {
		.path = &qp->path,
		.headers = { .opcode =
				     response_opcode(response->is_atomic ? HWCNT_OPERATION_ATOMIC :
									   HWCNT_OPERATION_READ,
						     place_of(!response->has_begun, is_last)),
			     .dest_qp = qp->attr.dest_qp_num,
			     .psn = response->psn,
			     .syndrome = HWCNT_SYNDROME_ACK,
			     .msn = response->msn,
			     .original = response->original },
		.payload_size = range.length,
	};
	u8 *payload = roce_begin_packet(&qp->endpoint, &packet);

	if (!payload)
		return MUST_WAIT;
	if (!remote_read(qp->verbs->ibv.pd, &range, payload))
		return REGION_GONE;
	if (is_last && !response->is_atomic)
		count_read(qp, response->psn);
	roce_end_packet(&qp->endpoint, &packet);
	response->has_begun = true;
	response->address += range.length;
	response->length -= range.length;
	response->psn = (response->psn + 1) & HWCNT_PSN_MASK;
	if (is_last)
		drop_first_response(&qp->responder);
	return SENT;
}

bool rc_send_responses(struct roce_qp *qp, u32 *psn)
{
	struct responder *responder = &qp->responder;
	enum sending sending = SENT;

	while (responder->response_count && sending == SENT) {
		struct response *response = response_at(responder, 0);

		sending = send_packet(qp, response);
		*psn = response->psn;
		if (sending == REGION_GONE && response->is_repeated) {
			drop_first_response(responder);
			sending = SENT;
		}
	}
	if (sending == REGION_GONE)
		responder->response_count = 0;
	else if (!responder->response_count && responder->has_acknowledgement)
		send_acknowledgement(qp);
	roce_endpoint_set_owing(&qp->endpoint, owes_responses(qp));
	return sending != REGION_GONE;
}
