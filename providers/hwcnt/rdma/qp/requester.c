// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Cuts the send queue's requests into packets, for every type of QP. */
#include "state.h"

/* Within a long message, so that the window moves on. */
#define PACKETS_BETWEEN_ACKS 64

struct request *next_request(struct roce_qp *qp)
{
	struct requester *requester = &qp->requester;
	enum ibv_qp_state state = qp->verbs->state;
	struct request *request = request_at(requester, requester->next);
	/* A queue that drains finishes what it has begun. */
	u32 end = state == IBV_QPS_SQD ? requester->started : qp->verbs->sends.posted;

	if ((state != IBV_QPS_RTS && state != IBV_QPS_SQD) || requester->next == end)
		return NULL;
	return request->status ? NULL : request;
}

static void describe_packet(const struct roce_qp *qp, const struct request *request, u32 index,
			    struct roce_outgoing *packet)
{
	enum hwcnt_roce_kind transport = qp->service->transport;
	bool is_last = is_read_or_atomic(request) || index + 1 == request->psns;
	u32 offset = index * qp->mtu;
	struct hwcnt_headers *headers = &packet->headers;

	*headers = (struct hwcnt_headers){
		.opcode = request_opcode(transport, request->opcode, place_of(!index, is_last)),
		.psn = (request->first_psn + index) & HWCNT_PSN_MASK,
		.immediate = request->immediate,
		.ack_request = transport == HWCNT_ROCE_RC &&
			       (is_last || !((index + 1) % PACKETS_BETWEEN_ACKS)),
		.solicited = is_last && request->flags & IBV_SEND_SOLICITED &&
			     (request->operation == HWCNT_OPERATION_SEND ||
			      request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM),
	};
	packet->never_waits = false;
	packet->payload_size =
		is_read_or_atomic(request) ? 0 : MIN(qp->mtu, request->length - offset);
	if (transport == HWCNT_ROCE_UD) {
		packet->path = &request->datagram.path;
		headers->dest_qp = request->datagram.qp;
		headers->qkey = request->datagram.qkey;
		headers->source_qp = qp->endpoint.number;
		return;
	}
	packet->path = &qp->path;
	headers->dest_qp = qp->attr.dest_qp_num;
	headers->address = request->remote.address + offset;
	headers->rkey = request->remote.rkey;
	headers->dma_length = request->length - offset;
	headers->swap_or_add = request->remote.swap_or_add;
	headers->compare = request->remote.compare;
}

bool send_next_packet(struct roce_qp *qp, struct request *request)
{
	struct requester *requester = &qp->requester;
	u32 index = requester->next_psn - request->first_psn;
	u64 end_psn = request->first_psn + request->psns;
	struct roce_outgoing packet;
	u8 *payload;

	describe_packet(qp, request, index, &packet);
	payload = roce_begin_packet(&qp->endpoint, &packet);
	if (!payload)
		return false;
	if (!gather(qp->verbs->ibv.pd, request, index * qp->mtu, payload, packet.payload_size)) {
		request->status = IBV_WC_LOC_PROT_ERR;
		return false;
	}
	roce_end_packet(&qp->endpoint, &packet);

	if (requester->started == requester->next)
		requester->started++;
	requester->reads += is_read_or_atomic(request);
	requester->next_psn = is_read_or_atomic(request) ? end_psn : requester->next_psn + 1;
	requester->sent_psn = MAX(requester->sent_psn, requester->next_psn);
	if (packet.headers.ack_request)
		requester->asked_psn = requester->next_psn;
	if (requester->next_psn == end_psn)
		requester->next++;
	return true;
}

void settle_requests(struct roce_qp *qp)
{
	struct requester *requester = &qp->requester;
	const struct request *oldest = request_at(requester, requester->completed);
	bool is_drained =
		qp->verbs->state == IBV_QPS_SQD && requester->completed == requester->started;

	if (is_drained && requester->announces_drain) {
		requester->announces_drain = false;
		raise_event(qp, IBV_EVENT_SQ_DRAINED);
	}
	if (!is_drained && requester->completed != qp->verbs->sends.posted && oldest->status)
		fail_request(qp, oldest->status);
}

void transmit_unreliably(struct roce_endpoint *endpoint)
{
	struct roce_qp *qp = qp_of(endpoint);
	struct requester *requester = &qp->requester;
	struct request *request;

	while ((request = next_request(qp)) && send_next_packet(qp, request))
		continue;
	/* A program may end once its request has completed, so the packets must be out by then. */
	roce_port_flush(endpoint->port);
	while (requester->completed != requester->next)
		complete_request(qp, IBV_WC_SUCCESS);
	settle_requests(qp);
}
