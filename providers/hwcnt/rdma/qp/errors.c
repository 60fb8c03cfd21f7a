// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The error states, in which work requests are flushed. */
#include "state.h"

void flush_requests(struct roce_qp *qp)
{
	struct requester *requester = &qp->requester;

	while (requester->completed != qp->verbs->sends.posted)
		complete_request(qp, IBV_WC_WR_FLUSH_ERR);
	requester->next = requester->started = requester->completed;
	requester->unacknowledged_psn = requester->next_psn = requester->posted_psn =
		requester->sent_psn;
	requester->reads = 0;
	requester->deadline_ns = 0;
}

/* What an SRQ holds stays for its other QPs. */
void flush_receives(struct roce_qp *qp)
{
	while (qp->verbs->ibv.srq ? qp->responder.has_buffer : take_buffer(qp))
		fail_receive(qp, IBV_WC_WR_FLUSH_ERR);
}

void stop_timers(struct roce_qp *qp)
{
	discard_held_packets(qp);
	roce_timer_stop(qp->endpoint.port, &qp->requester.timer);
	roce_timer_stop(qp->endpoint.port, &qp->overrun);
}

void enter_error_state_responding(struct roce_qp *qp)
{
	if (atomic_exchange(&qp->verbs->state, IBV_QPS_ERR) == IBV_QPS_ERR)
		return;
	/* Either this sees a receive request that is being posted, or its poster sees the state. */
	atomic_thread_fence(memory_order_seq_cst);
	stop_timers(qp);
	flush_requests(qp);
	flush_receives(qp);
	if (qp->verbs->ibv.srq)
		raise_event(qp, IBV_EVENT_QP_LAST_WQE_REACHED);
}

void enter_error_state(struct roce_qp *qp)
{
	qp->responder.response_count = 0;
	qp->responder.has_acknowledgement = false;
	roce_endpoint_set_owing(&qp->endpoint, false);
	enter_error_state_responding(qp);
}

/* A program that sees the completion and queries the QP takes the lock, and so finds it failed. */
void fail_request(struct roce_qp *qp, enum ibv_wc_status status)
{
	complete_request(qp, status);
	if (qp->service->transport == HWCNT_ROCE_RC) {
		enter_error_state(qp);
		return;
	}
	qp->verbs->state = IBV_QPS_SQE;
	flush_requests(qp);
}

bool fail_fatally(struct roce_endpoint *endpoint)
{
	struct roce_qp *qp = qp_of(endpoint);

	if (qp->verbs->state == IBV_QPS_RESET || qp->verbs->state == IBV_QPS_ERR)
		return false;
	/* A device that fails has one event for all its QPs. */
	if (!run_device_has_failed(roce_port_run(endpoint->port)))
		raise_event(qp, IBV_EVENT_QP_FATAL);
	enter_error_state(qp);
	return true;
}
