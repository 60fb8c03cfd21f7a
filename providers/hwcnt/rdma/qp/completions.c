// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How work requests leave their queues, and how the program is told. */
#include <time.h>

#include "state.h"

static const u8 completion_opcodes[] = {
	[IBV_WR_RDMA_WRITE] = IBV_WC_RDMA_WRITE,
	[IBV_WR_RDMA_WRITE_WITH_IMM] = IBV_WC_RDMA_WRITE,
	[IBV_WR_SEND] = IBV_WC_SEND,
	[IBV_WR_SEND_WITH_IMM] = IBV_WC_SEND,
	[IBV_WR_RDMA_READ] = IBV_WC_RDMA_READ,
	[IBV_WR_ATOMIC_CMP_AND_SWP] = IBV_WC_COMP_SWAP,
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = IBV_WC_FETCH_ADD,
};

static void notify(struct roce_qp *qp, struct hwcnt_cq *cq, u32 notice)
{
	enum hwcnt_cq_event event = hwcnt_fw_cq_event(qp->host->arming_of(cq), notice);

	if (event == HWCNT_CQ_SILENT)
		return;
	/* The program may end as soon as it wakes, and its peer still needs the ACK. */
	roce_port_flush(qp->endpoint.port);
	qp->host->post_cq_event(cq, event);
}

static void add(struct roce_qp *qp, struct ibv_cq *ibv, struct hwcnt_completion *completion,
		struct hwcnt_comp_cntr *cntr, bool is_solicited)
{
	struct roce_port *port = qp->endpoint.port;
	struct hwcnt_cq *cq = to_cq(ibv);
	struct timespec now;
	bool has_fitted;

	completion->qp = qp->verbs;
	completion->qp_number = qp->endpoint.number;
	if (cq->has_times) {
		clock_gettime(CLOCK_REALTIME, &now);
		completion->time_ns = now.tv_sec * NS_PER_SECOND + now.tv_nsec;
	}
	pthread_mutex_lock(&cq->lock);
	has_fitted = hwcnt_cq_add(cq, completion);
	hwcnt_count_completion(cntr, completion->status, completion->length);
	pthread_mutex_unlock(&cq->lock);

	if (!has_fitted) {
		notify(qp, cq, HWCNT_NOTICE_OVERRUN);
		roce_timer_start(port, &qp->overrun, roce_port_now_ns(port));
	} else if (ibv->channel) {
		/* A CQ that is armed for solicited completions hears of those and of failures. */
		notify(qp, cq, is_solicited || completion->status ? HWCNT_NOTICE_FAILURE : 0);
	}
}

static void count_failed_request(struct roce_qp *qp, enum ibv_wc_status status)
{
	COUNT(qp, req_cqe_error);
	if (status == IBV_WC_WR_FLUSH_ERR)
		COUNT(qp, req_cqe_flush_error);
	else if (status == IBV_WC_REM_ACCESS_ERR)
		COUNT(qp, req_remote_access_errors);
	else if (status == IBV_WC_REM_INV_REQ_ERR)
		COUNT(qp, req_remote_invalid_request);
	else if (status == IBV_WC_RETRY_EXC_ERR)
		COUNT(qp, req_transport_retries_exceeded);
	else if (status == IBV_WC_RNR_RETRY_EXC_ERR)
		COUNT(qp, req_rnr_retries_exceeded);
}

static struct hwcnt_comp_cntr *cntr_of(const struct roce_qp *qp, const struct request *request)
{
	switch (request->operation) {
	case HWCNT_OPERATION_SEND:
		return qp->verbs->cntrs[ABI_CNTR_SEND];
	case HWCNT_OPERATION_WRITE:
		return qp->verbs->cntrs[ABI_CNTR_WRITE];
	case HWCNT_OPERATION_READ:
		return qp->verbs->cntrs[ABI_CNTR_READ];
	default: /* no counter can be attached for atomics */
		return NULL;
	}
}

void complete_request(struct roce_qp *qp, enum ibv_wc_status status)
{
	const struct request *request = request_at(&qp->requester, qp->requester.completed++);
	struct hwcnt_comp_cntr *cntr = cntr_of(qp, request);
	struct hwcnt_send_queue *queue = &qp->verbs->sends;
	struct hwcnt_completion completion;

	queue->unsignaled++;
	if (status) {
		count_failed_request(qp, status);
	} else if (!(request->flags & IBV_SEND_SIGNALED)) {
		hwcnt_count_completion(cntr, status, request->length);
		return;
	}
	completion = (struct hwcnt_completion){
		.wr_id = request->wr_id,
		.length = request->length,
		.retires = queue->unsignaled,
		.status = status,
		.opcode = completion_opcodes[request->opcode],
	};
	queue->unsignaled = 0;
	add(qp, qp->verbs->ibv.send_cq, &completion, cntr, false);
}

void complete_receive(struct roce_qp *qp, struct hwcnt_completion *completion, bool is_solicited)
{
	completion->wr_id = qp->responder.buffer->wr_id;
	qp->responder.has_buffer = false;
	add(qp, qp->verbs->ibv.recv_cq, completion, qp->verbs->cntrs[ABI_CNTR_RECV], is_solicited);
}

void fail_receive(struct roce_qp *qp, enum ibv_wc_status status)
{
	struct hwcnt_completion completion = { .status = status, .opcode = IBV_WC_RECV };

	COUNT(qp, resp_cqe_error);
	if (status == IBV_WC_WR_FLUSH_ERR)
		COUNT(qp, resp_cqe_flush_error);
	else if (status == IBV_WC_LOC_LEN_ERR)
		COUNT(qp, resp_local_length_error);
	complete_receive(qp, &completion, false);
}

static bool take_oldest(struct hwcnt_buffers *buffers, struct hwcnt_buffer *copy)
{
	if (!count_buffers(buffers))
		return false;
	memcpy(copy, buffer_at(buffers, buffers->taken), buffers->stride);
	hwcnt_store_release(&buffers->taken, buffers->taken + 1);
	return true;
}

static bool take_shared_buffer(struct roce_qp *qp, struct hwcnt_srq *srq)
{
	bool is_taken, has_run_low;

	pthread_mutex_lock(&srq->lock);
	is_taken = take_oldest(&srq->buffers, qp->responder.buffer);
	has_run_low = is_taken && count_buffers(&srq->buffers) < srq->limit;
	if (has_run_low)
		srq->limit = 0;
	pthread_mutex_unlock(&srq->lock);
	if (has_run_low && qp->host->post_async_event(qp->verbs, IBV_EVENT_SRQ_LIMIT_REACHED, srq))
		srq->events++;
	return is_taken;
}

bool take_buffer(struct roce_qp *qp)
{
	struct responder *responder = &qp->responder;
	struct ibv_srq *srq = qp->verbs->ibv.srq;

	if (responder->has_buffer)
		return true;
	if (srq)
		responder->has_buffer = take_shared_buffer(qp, to_srq(srq));
	else
		responder->has_buffer =
			take_oldest(&qp->verbs->receives.buffers, responder->buffer);
	if (responder->has_buffer)
		qp->held.last_taken_ns = roce_port_now_ns(qp->endpoint.port);
	return responder->has_buffer;
}

void raise_event(struct roce_qp *qp, enum ibv_event_type type)
{
	roce_port_flush(qp->endpoint.port);
	if (qp->host->post_async_event(qp->verbs, type, qp->verbs))
		qp->verbs->events++;
}
