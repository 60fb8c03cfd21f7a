// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each error's completion, states, flushes and event. The teardown shows that no memory changed. */
#include "pair.h"

#define TIMEOUT_4_MS 10

enum fault {
	WRONG_KEY,
	STARTS_EARLY,
	ENDS_LATE,
	WRAPS_ROUND,
	LACKS_RIGHT,
	OTHER_PD,
	DEREGISTERED,
	FAULTS,
};

static const enum ibv_wr_opcode remote_opcodes[] = {
	IBV_WR_RDMA_WRITE,
	IBV_WR_RDMA_READ,
	IBV_WR_ATOMIC_FETCH_AND_ADD,
	IBV_WR_ATOMIC_CMP_AND_SWP,
};

static bool is_atomic(enum ibv_wr_opcode opcode)
{
	return opcode == IBV_WR_ATOMIC_FETCH_AND_ADD || opcode == IBV_WR_ATOMIC_CMP_AND_SWP;
}

static int right_for(enum ibv_wr_opcode opcode)
{
	if (is_atomic(opcode))
		return IBV_ACCESS_REMOTE_ATOMIC;
	return opcode == IBV_WR_RDMA_READ ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE;
}

/* A range of an end's that has the fault. A region's two keys may differ. */
static struct ibv_sge spoil(struct end *end, enum fault fault, uint32_t length, int right)
{
	int others = right == IBV_ACCESS_LOCAL_WRITE ? IBV_ACCESS_REMOTE_READ : ALL_ACCESS & ~right;
	struct ibv_mr *mr = register_again(end, fault == OTHER_PD ? end->other_pd : end->pd,
					   fault == LACKS_RIGHT ? others : ALL_ACCESS);
	struct ibv_sge range = { (uintptr_t)end->memory, length,
				 right & REMOTE_ACCESS ? mr->rkey : mr->lkey };
	/* An atomic stays aligned. */
	uint32_t step = length == 8 ? 8 : 1;

	if (fault == WRONG_KEY)
		range.lkey ^= 0x80;
	if (fault == STARTS_EARLY)
		range.addr -= step;
	if (fault == ENDS_LATE)
		range.addr += REGION_SIZE - length + step;
	if (fault == WRAPS_ROUND)
		range.addr = -(uint64_t)8;
	if (fault == DEREGISTERED) {
		assert_int_equal(ibv_dereg_mr(mr), 0);
		end->other_mr = NULL;
	}
	return range;
}

static struct work *make_remote_work(enum ibv_wr_opcode opcode, enum fault fault)
{
	uint32_t length = is_atomic(opcode) ? 8 : 3 * MTU;
	struct ibv_sge range = spoil(&responder, fault, length, right_for(opcode));
	struct work *work = make_work(opcode, 0, 0, length);

	if (is_atomic(opcode)) {
		work->wr.wr.atomic.remote_addr = range.addr;
		work->wr.wr.atomic.rkey = range.lkey;
	} else {
		work->wr.wr.rdma.remote_addr = range.addr;
		work->wr.wr.rdma.rkey = range.lkey;
	}
	return work;
}

/* Checks the memory, and closes the pair. */
static void end_round(void)
{
	assert_int_equal(tear_down(NULL), 0);
}

/* A request before @work succeeds. One after it is flushed, as is a receive request. */
static void expect_failure(struct work *work, enum ibv_wc_status status)
{
	struct work *before = make_work(IBV_WR_RDMA_WRITE, 20000, 20000, 10);
	struct work *after = make_work(IBV_WR_RDMA_WRITE, 0, 0, 0);
	uint64_t receive = post_receive(&requester, 21000, 10);

	before->wr.next = &work->wr;
	work->wr.next = &after->wr;
	/* A failure completes even so. */
	work->wr.send_flags = 0;
	expect_sent(post(before));
	expect_copy(&responder, 20000, &requester, 20000, 10);
	expect_completion(requester.send_cq, work->wr.wr_id, status);
	expect_completion(requester.send_cq, after->wr.wr_id, IBV_WC_WR_FLUSH_ERR);
	expect_completion(requester.receive_cq, receive, IBV_WC_WR_FLUSH_ERR);
	await_state(&requester, IBV_QPS_ERR);
	assert_false(is_readable(requester.context->async_fd, 0));
}

static void expect_refusal(struct work *work, enum ibv_wc_status status, enum ibv_event_type event)
{
	uint64_t receive = post_receive(&responder, 21000, 10);

	expect_failure(work, status);
	await_state(&responder, IBV_QPS_ERR);
	expect_completion(responder.receive_cq, receive, IBV_WC_WR_FLUSH_ERR);
	/* Soft-RoCE raises none. The rest holds there too. */
	if (!is_soft_roce())
		expect_event(&responder, event, responder.qp);
}

static void a_bad_remote_range_fails_both_qps(void **state)
{
	for (size_t i = 0; i < COUNT_OF(remote_opcodes); i++) {
		for (int fault = 0; fault < FAULTS; fault++) {
			open_pair();
			expect_refusal(make_remote_work(remote_opcodes[i], fault),
				       IBV_WC_REM_ACCESS_ERR, IBV_EVENT_QP_ACCESS_ERR);
			end_round();
		}
	}
}

static void an_operation_that_the_qp_forbids_is_invalid(void **state)
{
	for (size_t i = 0; i < COUNT_OF(remote_opcodes); i++) {
		struct work *work;

		settings.qp_access = REMOTE_ACCESS & ~right_for(remote_opcodes[i]);
		open_pair();
		work = make_work(remote_opcodes[i], 0, 0, 8);
		expect_completion(requester.send_cq, post(work), IBV_WC_REM_INV_REQ_ERR);
		await_state(&requester, IBV_QPS_ERR);
		await_state(&responder, IBV_QPS_ERR);
		if (!is_soft_roce())
			expect_event(&responder, IBV_EVENT_QP_REQ_ERR, responder.qp);
		end_round();
	}
}

static void a_misaligned_atomic_is_invalid(void **state)
{
	soft_roce_departs("refuses it at the post");
	open_pair();
	expect_refusal(make_work(IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 4, 8), IBV_WC_REM_INV_REQ_ERR,
		       IBV_EVENT_QP_ACCESS_ERR);
}

static void a_bad_remote_range_costs_uc_only_the_message(void **state)
{
	for (int fault = 0; fault < FAULTS; fault++) {
		open_pair();
		expect_sent(post(make_remote_work(IBV_WR_RDMA_WRITE, fault)));
		exchange(0, 10000, 10);
		assert_int_equal(query(&responder).qp_state, IBV_QPS_RTS);
		end_round();
	}
}

static void a_bad_source_fails_only_the_requester(void **state)
{
	soft_roce_departs("flushes the request before it too");
	for (int fault = 0; fault < FAULTS; fault++) {
		struct work *work;

		/* Any region can be read locally. */
		if (fault == LACKS_RIGHT)
			continue;
		open_pair();
		work = make_work(IBV_WR_RDMA_WRITE, 0, 0, 100);
		work->pieces[0] = spoil(&requester, fault, 100, 0);
		expect_failure(work, IBV_WC_LOC_PROT_ERR);
		assert_int_equal(query(&responder).qp_state, IBV_QPS_RTS);
		end_round();
	}
}

static void a_bad_target_of_a_read_fails_only_the_requester(void **state)
{
	for (int fault = 0; fault < FAULTS; fault++) {
		struct work *work;

		open_pair();
		work = make_work(IBV_WR_RDMA_READ, 0, 0, 100);
		work->pieces[0] = spoil(&requester, fault, 100, IBV_ACCESS_LOCAL_WRITE);
		expect_failure(work, IBV_WC_LOC_PROT_ERR);
		assert_int_equal(query(&responder).qp_state, IBV_QPS_RTS);
		end_round();
	}
}

/* The receive request that is there fails. Only an RC requester learns of it. */
static void expect_failed_receive(uint64_t receive, uint32_t length, enum ibv_wc_status local,
				  enum ibv_wc_status remote)
{
	uint64_t next = post_receive(&responder, 21000, 10);
	struct work *work = make_work(IBV_WR_SEND, 0, 0, length);

	if (settings.type == IBV_QPT_RC)
		expect_failure(work, remote);
	else
		expect_sent(post(work));
	expect_completion(responder.receive_cq, receive, local);
	expect_completion(responder.receive_cq, next, IBV_WC_WR_FLUSH_ERR);
	await_state(&responder, IBV_QPS_ERR);
	assert_false(is_readable(responder.context->async_fd, 0));
}

static void a_bad_receive_buffer_fails_the_responder(void **state)
{
	soft_roce_departs("reports a local QP operation error");
	for (int fault = 0; fault < FAULTS; fault++) {
		struct ibv_sge piece;

		open_pair();
		piece = spoil(&responder, fault, 200, IBV_ACCESS_LOCAL_WRITE);
		expect_failed_receive(post_pieces(&responder, &piece, 1),
				      settings.type == IBV_QPT_UD ? 160 : 200, IBV_WC_LOC_PROT_ERR,
				      IBV_WC_REM_OP_ERR);
		end_round();
	}
}

static void a_send_that_is_too_long_fails_the_responder(void **state)
{
	static const uint32_t rooms[] = { 0, 100, 2 * MTU };

	soft_roce_departs("reports an operation error");
	for (size_t i = 0; i < COUNT_OF(rooms); i++) {
		open_pair();
		expect_failed_receive(post_receive(&responder, 0, rooms[i]), rooms[i] + 1,
				      IBV_WC_LOC_LEN_ERR, IBV_WC_REM_INV_REQ_ERR);
		allow_change(&responder, 0, rooms[i]);
		end_round();
	}
}

static void a_message_above_the_ports_limit_fails(void **state)
{
	struct ibv_port_attr port;
	struct work *work;

	soft_roce_departs("sends it");
	open_pair();
	assert_int_equal(ibv_query_port(requester.context, 1, &port), 0);
	work = make_work(IBV_WR_RDMA_WRITE, 0, 0, port.max_msg_sz);
	work->pieces[1] = piece_of(&requester, 0, 1);
	work->wr.num_sge = 2;
	expect_failure(work, IBV_WC_LOC_LEN_ERR);
}

static void a_send_waits_for_its_receive_request(void **state)
{
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_SEND, IBV_WR_RDMA_WRITE_WITH_IMM };

	open_pair();
	for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
		struct work *before = make_work(IBV_WR_RDMA_WRITE, 0, 0, 0);
		struct work *work = make_work(opcodes[i], i, 100, 3 * MTU);
		uint64_t receive;

		before->wr.next = &work->wr;
		expect_sent(post(before));
		assert_empty(requester.send_cq);
		receive = post_receive(&responder, 100, 3 * MTU);
		expect_sent(work->wr.wr_id);
		expect_received(receive, i, 100, 3 * MTU);
	}
}

static void rnr_retries_run_out(void **state)
{
	for (settings.rnr_retries = 0; settings.rnr_retries < 7; settings.rnr_retries += 3) {
		open_pair();
		expect_failure(make_work(IBV_WR_SEND, 0, 0, 10), IBV_WC_RNR_RETRY_EXC_ERR);
		assert_int_equal(query(&responder).qp_state, IBV_QPS_RTS);
		end_round();
	}
}

static void rnr_retries_run_out_if_the_receiver_never_polls(void **state)
{
	uint64_t receive;

	settings.rnr_retries = 0;
	open_pair();
	receive = post_receive(&responder, 100, 10);
	expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 10)));
	expect_failure(make_work(IBV_WR_SEND, 0, 0, 10), IBV_WC_RNR_RETRY_EXC_ERR);
	expect_received(receive, 0, 100, 10);
}

static void retries_run_out_if_the_responder_is_silent(void **state)
{
	static const enum ibv_qp_state silent[] = { IBV_QPS_ERR, IBV_QPS_RESET };

	settings.timeout = TIMEOUT_4_MS;
	settings.retries = 2;
	for (size_t i = 0; i < COUNT_OF(silent); i++) {
		uint64_t first, second;

		open_pair();
		assert_int_equal(move_to(&responder, silent[i]), 0);
		first = post(make_work(IBV_WR_RDMA_WRITE, 0, 0, 10));
		second = post(make_work(IBV_WR_RDMA_READ, 0, 0, 10));
		expect_completion(requester.send_cq, first, IBV_WC_RETRY_EXC_ERR);
		expect_completion(requester.send_cq, second, IBV_WC_WR_FLUSH_ERR);
		await_state(&requester, IBV_QPS_ERR);
		end_round();
	}
}

int run_error_tests(void)
{
	const struct CMUnitTest tests[] = {
		ON(RC, a_bad_remote_range_fails_both_qps),
		ON(RC, an_operation_that_the_qp_forbids_is_invalid),
		ON(RC, a_misaligned_atomic_is_invalid),
		ON(UC, a_bad_remote_range_costs_uc_only_the_message),
		ON(RC, a_bad_source_fails_only_the_requester),
		ON(RC, a_bad_target_of_a_read_fails_only_the_requester),
		ON_ALL(a_bad_receive_buffer_fails_the_responder),
		ON_CONNECTED(a_send_that_is_too_long_fails_the_responder),
		ON(RC, a_message_above_the_ports_limit_fails),
		ON(RC, a_send_waits_for_its_receive_request),
		ON(RC, rnr_retries_run_out),
		ON(RC, rnr_retries_run_out_if_the_receiver_never_polls),
		ON(RC, retries_run_out_if_the_responder_is_silent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
