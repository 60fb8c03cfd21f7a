// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A QP's states, and the attributes that lead from one to another. */
#include "pair.h"

static void each_step_takes_just_its_attributes(void **state)
{
	create_pair();
	for (int step = IBV_QPS_INIT; step <= IBV_QPS_RTS; step++) {
		int foreign = step == IBV_QPS_RTS ? IBV_QP_RQ_PSN : IBV_QP_SQ_PSN;
		struct ibv_qp_attr attr;
		int mask = describe_step(&requester, step, &attr);

		for (int bit = IBV_QP_STATE << 1; bit <= mask; bit <<= 1)
			if (mask & bit)
				assert_int_equal(ibv_modify_qp(requester.qp, &attr, mask & ~bit),
						 EINVAL);
		assert_int_equal(ibv_modify_qp(requester.qp, &attr, mask | foreign), EINVAL);
		assert_int_equal(query(&requester).qp_state, step - 1);
		take_step(&requester, step);
		assert_int_equal(query(&requester).qp_state, step);
	}
}

static int try_step(enum ibv_qp_state state)
{
	struct ibv_qp_attr attr;
	int mask = describe_step(&requester, state, &attr);

	return ibv_modify_qp(requester.qp, &attr, mask);
}

static void no_step_can_be_left_out_or_taken_back(void **state)
{
	create_pair();
	assert_int_equal(try_step(IBV_QPS_RTR), EINVAL);
	assert_int_equal(try_step(IBV_QPS_ERR), EINVAL);
	take_step(&requester, IBV_QPS_INIT);
	assert_int_equal(try_step(IBV_QPS_INIT), 0);
	assert_int_equal(try_step(IBV_QPS_RTS), EINVAL);
	take_step(&requester, IBV_QPS_RTR);
	assert_int_equal(try_step(IBV_QPS_RTR), EINVAL);
	assert_int_equal(try_step(IBV_QPS_SQD), EINVAL);
	take_step(&requester, IBV_QPS_RTS);
	assert_int_equal(try_step(IBV_QPS_INIT), EINVAL);
	assert_int_equal(try_step(IBV_QPS_SQE), EINVAL);
	assert_int_equal(move_to(&requester, IBV_QPS_RTS), 0);
	assert_int_equal(move_to(&requester, IBV_QPS_ERR), 0);
	assert_int_equal(move_to(&requester, IBV_QPS_RTS), EINVAL);
}

static void values_out_of_range_are_refused(void **state)
{
	struct ibv_device_attr device;
	struct ibv_qp_attr attr;
	int mask;

	create_pair();
	mask = describe_step(&requester, IBV_QPS_INIT, &attr);
	attr.port_num = 2;
	assert_int_equal(ibv_modify_qp(requester.qp, &attr, mask), EINVAL);
	take_step(&requester, IBV_QPS_INIT);
	mask = describe_step(&requester, IBV_QPS_RTR, &attr);
	attr.path_mtu = IBV_MTU_4096 + 1;
	assert_int_equal(ibv_modify_qp(requester.qp, &attr, mask), EINVAL);
	take_step(&requester, IBV_QPS_RTR);
	assert_int_equal(ibv_query_device(requester.context, &device), 0);
	mask = describe_step(&requester, IBV_QPS_RTS, &attr);
	attr.max_rd_atomic = device.max_qp_init_rd_atom + 1;
	assert_int_equal(ibv_modify_qp(requester.qp, &attr, mask), EINVAL);
}

static void a_query_gives_what_was_set(void **state)
{
	struct ibv_qp_attr set, got;

	open_pair();
	describe_step(&requester, IBV_QPS_RTS, &set);
	got = query(&requester);
	assert_int_equal(got.path_mtu, set.path_mtu);
	assert_int_equal(got.dest_qp_num, set.dest_qp_num);
	assert_int_equal(got.rq_psn, set.rq_psn);
	assert_int_equal(got.sq_psn, set.sq_psn);
	assert_int_equal(got.qp_access_flags, set.qp_access_flags);
	assert_int_equal(got.max_rd_atomic, set.max_rd_atomic);
	assert_int_equal(got.max_dest_rd_atomic, set.max_dest_rd_atomic);
	assert_int_equal(got.min_rnr_timer, set.min_rnr_timer);
	assert_int_equal(got.timeout, set.timeout);
	assert_int_equal(got.retry_cnt, set.retry_cnt);
	assert_int_equal(got.rnr_retry, set.rnr_retry);
	assert_int_equal(got.port_num, set.port_num);
	assert_memory_equal(&got.ah_attr.grh.dgid, &set.ah_attr.grh.dgid, sizeof(union ibv_gid));
}

static void requests_are_refused_too_early(void **state)
{
	struct ibv_recv_wr wr = {}, *bad;

	create_pair();
	assert_int_equal(ibv_post_recv(requester.qp, &wr, &bad), EINVAL);
	for (int step = IBV_QPS_INIT; step <= IBV_QPS_RTR; step++) {
		take_step(&requester, step);
		assert_int_equal(ibv_post_recv(requester.qp, &wr, &bad), 0);
		assert_int_equal(try_post(make_work(IBV_WR_SEND, 0, 0, 0)), EINVAL);
	}
}

static void the_error_state_flushes_in_order(void **state)
{
	uint64_t receives[2], sends[2];
	struct work *unsignalled;

	open_pair();
	receives[0] = post_receive(&requester, 100, 10);
	receives[1] = post_receive(&requester, 100, 10);
	unsignalled = make_work(IBV_WR_SEND, 0, 0, 10);
	unsignalled->wr.send_flags = 0;
	sends[0] = post(unsignalled);
	sends[1] = post(make_work(IBV_WR_SEND, 0, 0, 10));
	assert_int_equal(move_to(&requester, IBV_QPS_ERR), 0);
	for (int i = 0; i < 2; i++) {
		expect_completion(requester.send_cq, sends[i], IBV_WC_WR_FLUSH_ERR);
		expect_completion(requester.receive_cq, receives[i], IBV_WC_WR_FLUSH_ERR);
	}
	assert_false(is_readable(requester.context->async_fd, 0));
}

static void a_send_that_is_posted_in_the_error_state_is_flushed(void **state)
{
	open_pair();
	assert_int_equal(move_to(&requester, IBV_QPS_ERR), 0);
	expect_completion(requester.send_cq, post(make_work(IBV_WR_SEND, 0, 0, 10)),
			  IBV_WC_WR_FLUSH_ERR);
}

static void a_receive_that_is_posted_in_the_error_state_is_flushed(void **state)
{
	soft_roce_departs("flushes it only when something else wakes the QP");
	open_pair();
	assert_int_equal(move_to(&requester, IBV_QPS_ERR), 0);
	expect_completion(requester.receive_cq, post_receive(&requester, 100, 10),
			  IBV_WC_WR_FLUSH_ERR);
}

static void a_reset_qp_forgets_its_requests_and_can_be_used_again(void **state)
{
	open_pair();
	exchange(0, 100, MTU);
	post_receive(&responder, 5000, 10);
	assert_int_equal(move_to(&responder, IBV_QPS_RESET), 0);
	assert_int_equal(move_to(&requester, IBV_QPS_ERR), 0);
	assert_int_equal(move_to(&requester, IBV_QPS_RESET), 0);
	settings.psn = 77;
	connect_pair();
	exchange(1, 100, MTU);
}

static void drain(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1 };

	assert_int_equal(
		ibv_modify_qp(requester.qp, &attr, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY), 0);
}

static void a_drained_queue_holds_its_requests_until_rts(void **state)
{
	uint64_t receive, send;

	soft_roce_departs("does not start its send queue on the way back to RTS");
	open_pair();
	receive = post_receive(&responder, 100, 10);
	drain();
	expect_event(&requester, IBV_EVENT_SQ_DRAINED, requester.qp);
	send = post(make_work(IBV_WR_SEND, 0, 0, 10));
	assert_int_equal(query(&requester).qp_state, IBV_QPS_SQD);
	assert_false(query(&requester).sq_draining);
	assert_empty(responder.receive_cq);
	assert_empty(requester.send_cq);
	assert_int_equal(move_to(&requester, IBV_QPS_RTS), 0);
	expect_sent(send);
	expect_received(receive, 0, 100, 10);
}

static void a_queue_drains_once_what_it_has_begun_is_done(void **state)
{
	struct work *write, *send;
	uint64_t receive;

	soft_roce_departs("does not resend while it drains");
	open_pair();
	write = make_work(IBV_WR_RDMA_WRITE, 0, 0, 0);
	send = make_work(IBV_WR_SEND, 0, 0, 10);
	write->wr.next = &send->wr;
	expect_sent(post(write));
	drain();
	assert_true(query(&requester).sq_draining);
	assert_false(is_readable(requester.context->async_fd, 0));
	receive = post_receive(&responder, 100, 10);
	expect_event(&requester, IBV_EVENT_SQ_DRAINED, requester.qp);
	expect_sent(send->wr.wr_id);
	expect_received(receive, 0, 100, 10);
}

static void a_local_error_stops_only_the_send_queue(void **state)
{
	struct ibv_send_wr answer = { .opcode = IBV_WR_SEND }, *bad;
	uint64_t receive;
	struct work *work;

	soft_roce_departs("has no SQE state");
	open_pair();
	receive = post_receive(&requester, 100, 0);
	work = make_work(IBV_WR_SEND, 0, 0, 10);
	work->pieces[0].lkey ^= 0x100000;
	expect_completion(requester.send_cq, post(work), IBV_WC_LOC_PROT_ERR);
	await_state(&requester, IBV_QPS_SQE);
	expect_completion(requester.send_cq, post(make_work(IBV_WR_SEND, 0, 0, 10)),
			  IBV_WC_WR_FLUSH_ERR);

	answer.wr.ud.ah = responder.ah;
	answer.wr.ud.remote_qpn = requester.qp->qp_num;
	answer.wr.ud.remote_qkey = QKEY;
	assert_int_equal(ibv_post_send(responder.qp, &answer, &bad), 0);
	expect_completion(requester.receive_cq, receive, IBV_WC_SUCCESS);
	if (settings.type == IBV_QPT_UD)
		allow_change(&requester, 100 - GRH_SIZE, GRH_SIZE);

	assert_int_equal(move_to(&requester, IBV_QPS_RTS), 0);
	exchange(0, 100, 10);
}

int run_state_tests(void)
{
	const struct CMUnitTest tests[] = {
		ON_ALL(each_step_takes_just_its_attributes),
		ON_ALL(no_step_can_be_left_out_or_taken_back),
		ON(RC, values_out_of_range_are_refused),
		ON(RC, a_query_gives_what_was_set),
		ON(RC, requests_are_refused_too_early),
		ON(RC, the_error_state_flushes_in_order),
		ON_ALL(a_send_that_is_posted_in_the_error_state_is_flushed),
		ON_ALL(a_receive_that_is_posted_in_the_error_state_is_flushed),
		ON_ALL(a_reset_qp_forgets_its_requests_and_can_be_used_again),
		ON_ALL(a_drained_queue_holds_its_requests_until_rts),
		ON(RC, a_queue_drains_once_what_it_has_begun_is_done),
		ON(UC, a_local_error_stops_only_the_send_queue),
		ON(UD, a_local_error_stops_only_the_send_queue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
