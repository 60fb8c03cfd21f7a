// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Work requests enter their queues here. */
#include <endian.h>

#include "state.h"

#define KNOWN_FLAGS (IBV_SEND_FENCE | IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | IBV_SEND_INLINE)
/* A request's Q_Key with this bit stands for the QP's own. */
#define CONTROLLED_QKEY (1u << 31)

static const u8 operations[] = {
	[IBV_WR_RDMA_WRITE] = HWCNT_OPERATION_WRITE,
	[IBV_WR_RDMA_WRITE_WITH_IMM] = HWCNT_OPERATION_WRITE,
	[IBV_WR_SEND] = HWCNT_OPERATION_SEND,
	[IBV_WR_SEND_WITH_IMM] = HWCNT_OPERATION_SEND,
	[IBV_WR_RDMA_READ] = HWCNT_OPERATION_READ,
	[IBV_WR_ATOMIC_CMP_AND_SWP] = HWCNT_OPERATION_ATOMIC,
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = HWCNT_OPERATION_ATOMIC,
};

/* A read or an atomic has no data to send, so cards ignore the flag there. */
static bool is_inline(const struct ibv_send_wr *wr)
{
	return wr->send_flags & IBV_SEND_INLINE && operations[wr->opcode] <= HWCNT_OPERATION_WRITE;
}

/* For a request that has @ahead others before it in its list, which are not yet in the queue. */
static int admit(const struct roce_qp *qp, const struct ibv_send_wr *wr, u32 ahead)
{
	const struct hwcnt_qp *verbs = qp->verbs;

	if (roce_port_is_inherited(qp->endpoint.port))
		return EIO;
	if (verbs->state < IBV_QPS_RTS)
		return EINVAL;
	if ((u32)wr->opcode >= sizeof(operations) || !(qp->service->opcodes >> wr->opcode & 1) ||
	    wr->send_flags & ~KNOWN_FLAGS || (u32)wr->num_sge > verbs->cap.max_send_sge)
		return EINVAL;
	if (is_inline(wr) && total_length(wr) > verbs->cap.max_inline_data)
		return EINVAL;
	if (qp->service->transport == HWCNT_ROCE_UD && !wr->wr.ud.ah)
		return EINVAL;
	if (verbs->sends.posted + ahead - verbs->sends.retired >= verbs->cap.max_send_wr)
		return ENOMEM;
	return 0;
}

static void copy_data(struct request *request, const struct ibv_send_wr *wr)
{
	u8 *bytes = (u8 *)request->pieces;

	request->count = wr->num_sge;
	for (int i = 0; i < wr->num_sge; i++) {
		const struct ibv_sge *piece = &wr->sg_list[i];

		if (!(request->flags & IBV_SEND_INLINE))
			request->pieces[i] = *piece;
		else if (piece->length)
			bytes = mempcpy(bytes, (void *)(uintptr_t)piece->addr, piece->length);
	}
}

static enum ibv_wc_status address_datagram(const struct roce_qp *qp, struct request *request,
					   const struct ibv_send_wr *wr)
{
	const struct ibv_ah *ah = wr->wr.ud.ah;
	u32 qkey = wr->wr.ud.remote_qkey;

	request->datagram.qp = wr->wr.ud.remote_qpn & QP_NUMBER_BITS;
	request->datagram.qkey = qkey & CONTROLLED_QKEY ? qp->attr.qkey : qkey;
	if (ah->context->device != qp->verbs->ibv.context->device ||
	    resolve_address(&((const struct hwcnt_ah *)ah)->attr, qp->endpoint.number,
			    request->datagram.qp, &request->datagram.path))
		return IBV_WC_LOC_QP_OP_ERR;
	return request->length > qp->mtu ? IBV_WC_LOC_LEN_ERR : IBV_WC_SUCCESS;
}

static enum ibv_wc_status address_atomic(struct request *request, const struct ibv_send_wr *wr)
{
	bool adds = wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;

	request->remote.address = wr->wr.atomic.remote_addr;
	request->remote.rkey = wr->wr.atomic.rkey;
	request->remote.swap_or_add = adds ? wr->wr.atomic.compare_add : wr->wr.atomic.swap;
	request->remote.compare = adds ? 0 : wr->wr.atomic.compare_add;
	return request->length < ATOMIC_SIZE ? IBV_WC_LOC_LEN_ERR : IBV_WC_SUCCESS;
}

static void enqueue(struct roce_qp *qp, const struct ibv_send_wr *wr)
{
	struct requester *requester = &qp->requester;
	struct request *request = request_at(requester, qp->verbs->sends.posted++);
	u64 length = total_length(wr);

	request->wr_id = wr->wr_id;
	request->length = length;
	request->immediate = be32toh(wr->imm_data);
	request->opcode = wr->opcode;
	request->operation = operations[wr->opcode];
	request->flags = is_inline(wr) ? wr->send_flags : wr->send_flags & ~IBV_SEND_INLINE;
	if (qp->verbs->signal_all)
		request->flags |= IBV_SEND_SIGNALED;
	request->status = IBV_WC_SUCCESS;
	copy_data(request, wr);

	if (length > HWCNT_MAX_RDMA_MESSAGE) {
		request->status = IBV_WC_LOC_LEN_ERR;
	} else if (qp->service->transport == HWCNT_ROCE_UD) {
		request->status = address_datagram(qp, request, wr);
	} else if (request->operation == HWCNT_OPERATION_ATOMIC) {
		request->status = address_atomic(request, wr);
		request->length = ATOMIC_SIZE;
	} else {
		request->remote.address = wr->wr.rdma.remote_addr;
		request->remote.rkey = wr->wr.rdma.rkey;
	}
	request->first_psn = requester->posted_psn;
	request->psns = request->status ? 1 : hwcnt_read_psns(request->length, qp->mtu);
	requester->posted_psn += request->psns;
}

static void start_requests(struct roce_qp *qp)
{
	if (roce_port_is_inherited(qp->endpoint.port))
		return;
	if (qp->verbs->state == IBV_QPS_ERR || qp->verbs->state == IBV_QPS_SQE)
		flush_requests(qp);
	else
		qp->endpoint.ops->transmit(&qp->endpoint);
}

int roce_post_send(struct hwcnt_qp *verbs, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	struct roce_qp *qp = verbs->roce;
	int error = 0;

	roce_port_lock(qp->endpoint.port);
	for (; wr; wr = wr->next) {
		error = admit(qp, wr, 0);
		if (error) {
			*bad_wr = wr;
			break;
		}
		enqueue(qp, wr);
	}
	start_requests(qp);
	roce_port_unlock(qp->endpoint.port);
	return error;
}

int roce_post_whole(struct hwcnt_qp *verbs, struct ibv_send_wr *wr)
{
	struct roce_qp *qp = verbs->roce;
	u32 ahead = 0;
	int error = 0;

	roce_port_lock(qp->endpoint.port);
	for (const struct ibv_send_wr *each = wr; each && !error; each = each->next)
		error = admit(qp, each, ahead++);
	for (; wr && !error; wr = wr->next)
		enqueue(qp, wr);
	start_requests(qp);
	roce_port_unlock(qp->endpoint.port);
	return error;
}

int roce_post_recv(struct hwcnt_qp *verbs, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct roce_qp *qp = verbs->roce;
	struct roce_port *port = qp->endpoint.port;
	int error = EINVAL;

	if (roce_port_is_inherited(port)) {
		*bad_wr = wr;
		return EIO;
	}
	pthread_mutex_lock(&verbs->lock);
	if (verbs->state != IBV_QPS_RESET && !verbs->ibv.srq)
		error = hwcnt_add_buffers(&verbs->receives.buffers, &wr);
	pthread_mutex_unlock(&verbs->lock);
	if (error)
		*bad_wr = wr;

	atomic_thread_fence(memory_order_seq_cst);
	if (verbs->state != IBV_QPS_ERR && !qp->held.has_any)
		return error;
	roce_port_lock(port);
	if (verbs->state == IBV_QPS_ERR)
		flush_receives(qp);
	else
		deliver_held_packets(qp);
	roce_port_unlock(port);
	return error;
}
