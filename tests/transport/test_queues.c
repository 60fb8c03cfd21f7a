// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What send, receive, shared and completion queues take and hold. */
#include "pair.h"

static struct work *make_unsignalled(enum ibv_wr_opcode opcode)
{
	struct work *work = make_work(opcode, 0, 0, 0);

	work->wr.send_flags = 0;
	return work;
}

static void an_unsignalled_request_has_no_completion(void **state)
{
	open_pair();
	/* Several times round the queue, whose slots the signalled ones free. */
	for (uint32_t round = 0; round < settings.depth; round++) {
		uint64_t first = post_receive(&responder, 100, 0);
		uint64_t second = post_receive(&responder, 100, 0);

		post(make_unsignalled(IBV_WR_SEND));
		post(make_unsignalled(IBV_WR_SEND));
		expect_received(first, 0, 100, 0);
		expect_received(second, 0, 100, 0);
		exchange(0, 100, 10);
	}
	assert_empty(requester.send_cq);
}

static void a_qp_can_signal_all(void **state)
{
	settings.signals_all = true;
	open_pair();
	expect_sent(post(make_unsignalled(IBV_WR_RDMA_WRITE)));
}

/* No request leaves the queue, since the first finds no receive request. */
static void a_full_send_queue_refuses(void **state)
{
	struct ibv_send_wr *bad = NULL;
	struct work *last, *extra;

	settings.depth = 7;
	open_pair();
	post(make_unsignalled(IBV_WR_SEND));
	for (uint32_t i = 2; i < requester.cap.max_send_wr; i++)
		post(make_unsignalled(IBV_WR_RDMA_WRITE));
	last = make_work(IBV_WR_RDMA_WRITE, 0, 0, 0);
	extra = make_work(IBV_WR_RDMA_WRITE, 0, 0, 0);
	last->wr.next = &extra->wr;
	assert_int_equal(ibv_post_send(requester.qp, &last->wr, &bad), ENOMEM);
	assert_ptr_equal(bad, &extra->wr);
	post_receive(&responder, 0, 0);
	expect_sent(last->wr.wr_id);
	expect_sent(post(extra));
}

static void unsignalled_requests_keep_their_slots(void **state)
{
	soft_roce_departs("frees a slot at once, which cards do not");
	settings.depth = 7;
	open_pair();
	for (uint32_t i = 0; i < requester.cap.max_send_wr; i++) {
		uint64_t receive = post_receive(&responder, 100, 0);

		post(make_unsignalled(IBV_WR_SEND));
		expect_received(receive, 0, 100, 0);
	}
	assert_int_equal(try_post(make_unsignalled(IBV_WR_SEND)), ENOMEM);
}

static void a_full_receive_queue_refuses(void **state)
{
	struct ibv_recv_wr wr = {}, *bad = NULL;

	settings.depth = 7;
	open_pair();
	for (uint32_t i = 0; i < responder.cap.max_recv_wr; i++)
		post_receive(&responder, 100, 0);
	assert_int_equal(ibv_post_recv(responder.qp, &wr, &bad), ENOMEM);
	assert_ptr_equal(bad, &wr);
}

static void too_many_pieces_are_refused(void **state)
{
	struct ibv_sge pieces[64] = {};
	struct ibv_recv_wr receive = { .sg_list = pieces }, *bad;
	struct work *work;

	open_pair();
	work = make_work(IBV_WR_SEND, 0, 0, 0);
	work->wr.sg_list = pieces;
	work->wr.num_sge = (int)requester.cap.max_send_sge + 1;
	assert_int_equal(try_post(work), EINVAL);
	receive.num_sge = (int)responder.cap.max_recv_sge + 1;
	assert_int_equal(ibv_post_recv(responder.qp, &receive, &bad), EINVAL);
	exchange(0, 100, 10);
}

static void an_operation_of_another_transport_is_refused(void **state)
{
	soft_roce_departs("takes any opcode at the post");
	open_pair();
	assert_int_equal(try_post(make_work(IBV_WR_RDMA_READ, 0, 0, 8)), EINVAL);
	assert_int_equal(try_post(make_work(IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 0, 8)), EINVAL);
	if (settings.type == IBV_QPT_UD)
		assert_int_equal(try_post(make_work(IBV_WR_RDMA_WRITE, 0, 0, 8)), EINVAL);
}

static void an_srq_gives_its_buffers_in_order(void **state)
{
	struct ibv_recv_wr wr = {}, *bad;
	uint64_t ids[3];

	settings.has_srq = true;
	open_pair();
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		ids[i] = post_receive(&responder, 100 + 2000 * i, MTU);
	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		expect_sent(post(make_work(IBV_WR_SEND, i, 0, MTU)));
		expect_received(ids[i], i, 100 + 2000 * i, MTU);
	}
	assert_int_not_equal(ibv_post_recv(responder.qp, &wr, &bad), 0);
	assert_int_equal(ibv_destroy_srq(responder.srq), EBUSY);
}

static uint32_t query_limit(void)
{
	struct ibv_srq_attr attr;

	assert_int_equal(ibv_query_srq(responder.srq, &attr), 0);
	return attr.srq_limit;
}

static void an_srq_tells_once_that_it_is_below_its_limit(void **state)
{
	struct ibv_srq_attr attr = { .srq_limit = 3 };
	uint64_t ids[5];

	settings.has_srq = true;
	open_pair();
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		ids[i] = post_receive(&responder, 100, 0);
	assert_int_equal(ibv_modify_srq(responder.srq, &attr, IBV_SRQ_LIMIT), 0);
	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 0)));
		expect_received(ids[i], 0, 100, 0);
		if (i == 2)
			expect_event(&responder, IBV_EVENT_SRQ_LIMIT_REACHED, responder.srq);
		assert_false(is_readable(responder.context->async_fd, 0));
		assert_int_equal(query_limit(), i < 2 ? 3 : 0);
	}
	attr.srq_limit = 1 << 30;
	assert_int_equal(ibv_modify_srq(responder.srq, &attr, IBV_SRQ_LIMIT), EINVAL);
}

static void a_failed_qp_tells_of_its_last_wqe(void **state)
{
	settings.has_srq = true;
	open_pair();
	assert_int_equal(move_to(&responder, IBV_QPS_ERR), 0);
	expect_event(&responder, IBV_EVENT_QP_LAST_WQE_REACHED, responder.qp);
}

static void a_failed_qp_leaves_the_srqs_buffers(void **state)
{
	uint64_t receive;

	settings.has_srq = true;
	open_pair();
	receive = post_receive(&responder, 100, 10);
	assert_int_equal(move_to(&responder, IBV_QPS_ERR), 0);
	assert_empty(responder.receive_cq);
	assert_int_equal(move_to(&responder, IBV_QPS_RESET), 0);
	assert_int_equal(move_to(&requester, IBV_QPS_RESET), 0);
	connect_pair();
	expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 10)));
	expect_received(receive, 0, 100, 10);
}

/* Returns the first receive's ID. The others follow at steps of 2. */
static uint64_t leave_completions(int count)
{
	uint64_t first = 0;

	for (int i = 0; i < count; i++) {
		uint64_t receive = post_receive(&responder, 0, 0);

		first = first ?: receive;
		expect_sent(post(make_work(IBV_WR_SEND, 0, 0, 0)));
	}
	/* The responder may acknowledge a send before it completes it, but not the next request. */
	expect_sent(post(make_work(IBV_WR_RDMA_WRITE, 0, 0, 0)));
	return first;
}

static void a_resized_cq_keeps_its_completions(void **state)
{
	uint64_t first, later;

	settings.receive_cq_size = 7;
	open_pair();
	/* So that those which stay lie round the end of the ring. */
	for (int i = 0; i < 5; i++)
		exchange(0, 0, 1);
	first = leave_completions(6);
	assert_int_equal(ibv_resize_cq(responder.receive_cq, 2), EINVAL);
	assert_int_equal(ibv_resize_cq(responder.receive_cq, 30), 0);
	assert_true(responder.receive_cq->cqe >= 30);
	later = leave_completions(24);
	for (int i = 0; i < 6; i++)
		expect_received(first + 2 * i, 0, 0, 0);
	for (int i = 0; i < 24; i++)
		expect_received(later + 2 * i, 0, 0, 0);
}

static void overrun_cq(void)
{
	settings.receive_cq_size = 3;
	open_pair();
	leave_completions(responder.receive_cq->cqe);
	assert_false(is_readable(responder.context->async_fd, 0));
	post_receive(&responder, 0, 0);
	post(make_work(IBV_WR_SEND, 0, 0, 0));
	expect_event(&responder, IBV_EVENT_CQ_ERR, responder.receive_cq);
}

static void a_cq_tells_of_its_overrun(void **state)
{
	overrun_cq();
}

static void an_overrun_fails_the_qp(void **state)
{
	soft_roce_departs("lets the QP go on");
	overrun_cq();
	expect_event(&responder, IBV_EVENT_QP_FATAL, responder.qp);
	await_state(&responder, IBV_QPS_ERR);
}

int run_queue_tests(void)
{
	const struct CMUnitTest tests[] = {
		ON_ALL(an_unsignalled_request_has_no_completion),
		ON_CONNECTED(a_qp_can_signal_all),
		ON(RC, a_full_send_queue_refuses),
		ON(UD, unsignalled_requests_keep_their_slots),
		ON(RC, a_full_receive_queue_refuses),
		ON(RC, too_many_pieces_are_refused),
		ON(UC, an_operation_of_another_transport_is_refused),
		ON(UD, an_operation_of_another_transport_is_refused),
		ON_ALL(an_srq_gives_its_buffers_in_order),
		ON(RC, an_srq_tells_once_that_it_is_below_its_limit),
		ON(UD, an_srq_tells_once_that_it_is_below_its_limit),
		ON(RC, a_failed_qp_tells_of_its_last_wqe),
		ON(RC, a_failed_qp_leaves_the_srqs_buffers),
		ON(RC, a_resized_cq_keeps_its_completions),
		ON(RC, a_cq_tells_of_its_overrun),
		ON(RC, an_overrun_fails_the_qp),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
