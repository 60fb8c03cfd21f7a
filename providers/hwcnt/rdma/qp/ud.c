// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The unreliable datagram service. */
#include <endian.h>
#include <netinet/ip.h>

#include "state.h"

#define GRH_SIZE sizeof(struct ibv_grh)

/*
 * RoCE has no service level, and mlx5 and hns give the packet's type in its place. UCX before 1.19
 * drops every IPv4 datagram whose completion lacks it.
 */
#define TYPE_ROCE_V2_IPV6 1
#define TYPE_ROCE_V2_IPV4 2

/* The IP header takes the place of the GRH, and one of IPv4 lies at the end of that place. */
static enum ibv_wc_status fill_buffer(struct roce_qp *qp, const struct roce_packet *packet)
{
	size_t header_size = packet->route.is_ipv6 ? GRH_SIZE : sizeof(struct iphdr);
	const struct hwcnt_buffer *buffer = qp->responder.buffer;
	struct ibv_pd *pd = receive_pd(qp->verbs);
	u8 grh[GRH_SIZE] = {};

	if (GRH_SIZE + packet->payload_size > buffer_length(buffer))
		return IBV_WC_LOC_LEN_ERR;
	memcpy(grh + GRH_SIZE - header_size, packet->ip_header, header_size);
	if (!scatter(pd, buffer->pieces, buffer->count, 0, grh, GRH_SIZE) ||
	    !scatter(pd, buffer->pieces, buffer->count, GRH_SIZE, packet->payload,
		     packet->payload_size))
		return IBV_WC_LOC_PROT_ERR;
	return IBV_WC_SUCCESS;
}

static bool deliver(struct roce_qp *qp, const struct roce_packet *packet)
{
	const struct hwcnt_headers *headers = &packet->headers;
	enum ibv_qp_state state = qp->verbs->state;
	struct hwcnt_completion completion = {
		.length = GRH_SIZE + packet->payload_size,
		.immediate = htobe32(headers->immediate),
		.source_qp = headers->source_qp,
		.service_level = packet->route.is_ipv6 ? TYPE_ROCE_V2_IPV6 : TYPE_ROCE_V2_IPV4,
		.opcode = IBV_WC_RECV,
		.flags = IBV_WC_GRH | (packet->opcode->offsets[HWCNT_IMMDT] ? IBV_WC_WITH_IMM : 0),
	};
	enum ibv_wc_status status;

	if (state < IBV_QPS_RTR || state == IBV_QPS_ERR ||
	    packet->opcode->transport != HWCNT_ROCE_UD || headers->qkey != qp->attr.qkey)
		return true;
	if (!take_buffer(qp))
		return false;
	status = fill_buffer(qp, packet);
	if (status)
		fail_receive(qp, status);
	else
		complete_receive(qp, &completion, headers->solicited);
	/* Anyone can send a datagram that is too long, so that ends only its own request. */
	if (status == IBV_WC_LOC_PROT_ERR)
		enter_error_state(qp);
	return true;
}

const struct service ud_service = {
	.ops = { .receive = receive_unreliably,
		 .transmit = transmit_unreliably,
		 .fail = fail_fatally },
	.transport = HWCNT_ROCE_UD,
	.opcodes = 1 << IBV_WR_SEND | 1 << IBV_WR_SEND_WITH_IMM,
	.deliver = deliver,
	.refuse = drop_for_want_of_buffer,
};
