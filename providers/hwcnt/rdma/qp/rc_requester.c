// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The RC requester: acknowledgements, responses and retries. After a loss it goes back N. */
#include "state.h"

/* The most PSNs that wait for an acknowledgement before more is sent. */
#define WINDOW 512
#define TIMEOUT_UNIT_NS 4096ull
/* About 4 ms. Cards have a floor too, and a process needs one more than they do. */
#define LEAST_TIMEOUT 10

static void set_deadline(struct roce_qp *qp, u64 deadline_ns)
{
	struct requester *requester = &qp->requester;

	requester->deadline_ns = deadline_ns;
	if (!requester->timer.due_ns || requester->timer.due_ns > deadline_ns)
		roce_timer_start(qp->endpoint.port, &requester->timer, deadline_ns);
}

/* A sixteenth more at most lets the timers of many QPs share one wakeup. */
static void start_ack_timer(struct roce_qp *qp)
{
	u64 timeout_ns = TIMEOUT_UNIT_NS << MAX(qp->attr.timeout, LEAST_TIMEOUT);

	if (qp->attr.timeout)
		set_deadline(qp, (roce_port_now_ns(qp->endpoint.port) + timeout_ns) |
					 (timeout_ns / 16 - 1));
}

static bool may_send(const struct roce_qp *qp, const struct request *request)
{
	const struct requester *requester = &qp->requester;

	if (requester->awaits_receiver ||
	    requester->next_psn - requester->unacknowledged_psn >= WINDOW)
		return false;
	if (request->flags & IBV_SEND_FENCE && requester->reads)
		return false;
	/* As on mlx5, a limit of 0 allows one. */
	return !is_read_or_atomic(request) || requester->reads < MAX(qp->attr.max_rd_atomic, 1u);
}

void rc_send_requests(struct roce_qp *qp)
{
	struct requester *requester = &qp->requester;
	struct request *request;

	while ((request = next_request(qp)) && may_send(qp, request) &&
	       send_next_packet(qp, request))
		continue;
	if (!requester->deadline_ns && requester->asked_psn > requester->unacknowledged_psn)
		start_ack_timer(qp);
	settle_requests(qp);
}

static void go_back(struct requester *requester)
{
	requester->next = requester->completed;
	requester->next_psn = requester->asked_psn = requester->unacknowledged_psn;
	requester->reads = 0;
	requester->has_gone_back = true;
	requester->deadline_ns = 0;
}

static void retry(struct roce_qp *qp)
{
	struct requester *requester = &qp->requester;

	if (requester->retries++ < qp->attr.retry_cnt)
		go_back(requester);
	else
		fail_request(qp, IBV_WC_RETRY_EXC_ERR);
}

/* The oldest request has got as far as before @psn. */
static void advance(struct roce_qp *qp, u64 psn)
{
	struct requester *requester = &qp->requester;
	const struct request *oldest = request_at(requester, requester->completed);

	requester->unacknowledged_psn = psn;
	/* An answer to an earlier attempt can overtake what is being sent again. */
	requester->next_psn = MAX(requester->next_psn, psn);
	requester->retries = requester->rnr_retries = 0;
	requester->has_gone_back = requester->awaits_receiver = false;
	requester->deadline_ns = 0;
	if (psn != oldest->first_psn + oldest->psns)
		return;
	if (requester->next == requester->completed)
		requester->next++;
	else
		requester->reads -= is_read_or_atomic(oldest);
	complete_request(qp, IBV_WC_SUCCESS);
}

/*
 * The responder has carried out all before @psn. If a read or an atomic among those lacks its
 * response, that was lost: this then retries, and returns false.
 */
static bool acknowledge_before(struct roce_qp *qp, u64 psn)
{
	struct requester *requester = &qp->requester;

	while (requester->unacknowledged_psn < psn) {
		const struct request *oldest = request_at(requester, requester->completed);

		if (!is_read_or_atomic(oldest)) {
			advance(qp, MIN(psn, oldest->first_psn + oldest->psns));
			continue;
		}
		/* All that was on its way behind the lost packet implies the same. */
		if (!requester->has_gone_back) {
			COUNT(qp, implied_nak_seq_err);
			retry(qp);
		}
		return false;
	}
	return true;
}

static void wait_for_receiver(struct roce_qp *qp, u8 syndrome)
{
	struct requester *requester = &qp->requester;

	if (requester->awaits_receiver)
		return;
	if (qp->attr.rnr_retry != ENDLESS_RNR_RETRIES &&
	    requester->rnr_retries++ >= qp->attr.rnr_retry) {
		fail_request(qp, IBV_WC_RNR_RETRY_EXC_ERR);
		return;
	}
	go_back(requester);
	requester->retries = 0;
	requester->awaits_receiver = true;
	set_deadline(qp, roce_port_now_ns(qp->endpoint.port) + hwcnt_rnr_wait_ns(syndrome));
}

static void take_nak(struct roce_qp *qp, u8 syndrome)
{
	if (syndrome < HWCNT_SYNDROME_RESERVED) {
		wait_for_receiver(qp, syndrome);
	} else if (syndrome == HWCNT_SYNDROME_SEQUENCE) {
		/* A responder sends one for each gap, so another is a copy or has come late. */
		if (!qp->requester.has_gone_back)
			retry(qp);
	} else if (syndrome == HWCNT_SYNDROME_INVALID_REQUEST) {
		fail_request(qp, IBV_WC_REM_INV_REQ_ERR);
	} else if (syndrome == HWCNT_SYNDROME_ACCESS) {
		fail_request(qp, IBV_WC_REM_ACCESS_ERR);
	} else if (syndrome == HWCNT_SYNDROME_OPERATIONAL) {
		fail_request(qp, IBV_WC_REM_OP_ERR);
	}
}

/* For the response that the oldest request expects next. */
static enum ibv_wc_status place_response(struct roce_qp *qp, const struct roce_packet *packet)
{
	const struct requester *requester = &qp->requester;
	const struct request *oldest = request_at(requester, requester->completed);
	u32 index = requester->unacknowledged_psn - oldest->first_psn;
	u32 offset = index * qp->mtu, size = MIN(qp->mtu, oldest->length - offset);
	const u8 *bytes = packet->payload;

	if (packet->opcode->operation != oldest->operation)
		return IBV_WC_BAD_RESP_ERR;
	if (oldest->operation == HWCNT_OPERATION_ATOMIC)
		bytes = (const u8 *)&packet->headers.original;
	else if (packet->payload_size != size ||
		 ends_message(packet->opcode->place) != (index + 1 == oldest->psns))
		return IBV_WC_BAD_RESP_ERR;
	if (!scatter(qp->verbs->ibv.pd, oldest->pieces, oldest->count, offset, bytes, size))
		return IBV_WC_LOC_PROT_ERR;
	return IBV_WC_SUCCESS;
}

static void take_data(struct roce_qp *qp, const struct roce_packet *packet)
{
	enum ibv_wc_status status = place_response(qp, packet);

	if (status)
		fail_request(qp, status);
	else
		advance(qp, qp->requester.unacknowledged_psn + 1);
}

void rc_take_response(struct roce_qp *qp, const struct roce_packet *packet)
{
	const struct requester *requester = &qp->requester;
	u32 ahead = (packet->headers.psn - requester->unacknowledged_psn) & HWCNT_PSN_MASK;
	u64 psn = requester->unacknowledged_psn + ahead;
	u8 syndrome = packet->headers.syndrome;

	/* It is a duplicate, or answers nothing that was sent. */
	if (psn >= requester->sent_psn)
		return;
	if (packet->opcode->operation != HWCNT_OPERATION_ACKNOWLEDGE) {
		if (acknowledge_before(qp, psn))
			take_data(qp, packet);
	} else if (syndrome < HWCNT_SYNDROME_RNR) {
		acknowledge_before(qp, psn + 1);
	} else if (acknowledge_before(qp, psn)) {
		take_nak(qp, syndrome);
	}
	rc_send_requests(qp);
}

static bool is_overdue(const struct roce_qp *qp)
{
	u64 deadline_ns = qp->requester.deadline_ns;

	return deadline_ns && deadline_ns <= roce_port_now_ns(qp->endpoint.port);
}

/* A card answers whatever its host does, so the time that a process is kept waiting is no loss. */
static void miss_acknowledgement(struct roce_qp *qp)
{
	u64 deadline_ns = qp->requester.deadline_ns;

	if (roce_peer_is_slow(&qp->endpoint, &qp->path, qp->attr.dest_qp_num)) {
		/* The program may have taken the timeout away since the timer was started. */
		qp->requester.deadline_ns = 0;
		start_ack_timer(qp);
	} else if (qp->requester.deadline_ns == deadline_ns) {
		COUNT(qp, local_ack_timeout_err);
		retry(qp);
		/* Nothing old is on its way any more, so the next NAK is news. */
		qp->requester.has_gone_back = false;
	}
}

void rc_time_out(struct roce_timer *timer)
{
	struct roce_qp *qp = CONTAINER_OF(timer, struct roce_qp, requester.timer);
	struct requester *requester = &qp->requester;

	if (is_overdue(qp) && requester->awaits_receiver) {
		requester->awaits_receiver = false;
		requester->deadline_ns = 0;
	} else if (is_overdue(qp)) {
		miss_acknowledgement(qp);
	}
	rc_send_requests(qp);
	if (requester->deadline_ns)
		set_deadline(qp, requester->deadline_ns);
}
