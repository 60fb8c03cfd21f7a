// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion channels, and asynchronous events. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pair.h"

static void expect_notice(struct end *end, struct ibv_cq *expected)
{
	struct ibv_cq *cq;
	void *context;

	assert_true(is_readable(end->channel->fd, DEADLINE_MS));
	assert_int_equal(ibv_get_cq_event(end->channel, &cq, &context), 0);
	ibv_ack_cq_events(cq, 1);
	assert_ptr_equal(cq, expected);
	assert_ptr_equal(context, end);
}

static void each_arming_gives_one_event(void **state)
{
	open_pair();
	for (int round = 0; round < 2; round++) {
		uint64_t receive = post_receive(&responder, 100, 10), send;

		assert_int_equal(ibv_req_notify_cq(requester.send_cq, 0), 0);
		assert_int_equal(ibv_req_notify_cq(responder.receive_cq, 0), 0);
		send = post(make_work(IBV_WR_SEND, 0, 0, 10));
		/* Nothing polls meanwhile. */
		expect_notice(&responder, responder.receive_cq);
		expect_notice(&requester, requester.send_cq);
		expect_sent(send);
		expect_received(receive, 0, 100, 10);

		exchange(0, 100, 10);
		assert_false(is_readable(requester.channel->fd, 0));
		assert_false(is_readable(responder.channel->fd, 0));
	}
}

static void solicit(enum ibv_wr_opcode opcode, uint32_t length)
{
	struct work *work = make_work(opcode, 0, 100, length);
	uint64_t receive;

	assert_int_equal(ibv_req_notify_cq(responder.receive_cq, 1), 0);
	exchange(0, 100, 10);
	exchange(0, 100, 10);
	assert_false(is_readable(responder.channel->fd, 0));
	receive = post_receive(&responder, 100, length);
	work->wr.send_flags |= IBV_SEND_SOLICITED;
	expect_sent(post(work));
	expect_notice(&responder, responder.receive_cq);
	expect_received(receive, 0, 100, length);
}

static void only_a_solicited_message_wakes_a_cq_armed_for_those(void **state)
{
	open_pair();
	solicit(IBV_WR_SEND, 10);
	if (settings.type == IBV_QPT_UD)
		return;
	solicit(IBV_WR_SEND_WITH_IMM, 3 * MTU);
	solicit(IBV_WR_RDMA_WRITE_WITH_IMM, 3 * MTU);
}

static void a_failure_counts_as_solicited(void **state)
{
	uint64_t receive;

	soft_roce_departs("raises no event for it");
	open_pair();
	receive = post_receive(&responder, 100, 10);
	assert_int_equal(ibv_req_notify_cq(responder.receive_cq, 1), 0);
	assert_int_equal(move_to(&responder, IBV_QPS_ERR), 0);
	expect_notice(&responder, responder.receive_cq);
	expect_completion(responder.receive_cq, receive, IBV_WC_WR_FLUSH_ERR);
}

static void the_first_packet_in_rtr_establishes_communication(void **state)
{
	soft_roce_departs("has no such event");
	create_pair();
	for (int step = IBV_QPS_INIT; step <= IBV_QPS_RTR; step++) {
		take_step(&requester, step);
		take_step(&responder, step);
	}
	take_step(&requester, IBV_QPS_RTS);
	exchange(0, 100, 10);
	expect_event(&responder, IBV_EVENT_COMM_EST, responder.qp);
	exchange(0, 100, 10);
	assert_false(is_readable(responder.context->async_fd, 0));
}

static void raise_drained_event(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1 };

	open_pair();
	assert_int_equal(
		ibv_modify_qp(requester.qp, &attr, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY), 0);
	assert_true(is_readable(requester.context->async_fd, DEADLINE_MS));
}

static void unread_events_go_with_their_objects(void **state)
{
	raise_drained_event();
	assert_int_equal(ibv_req_notify_cq(requester.receive_cq, 0), 0);
	post_receive(&requester, 100, 10);
	assert_int_equal(move_to(&requester, IBV_QPS_ERR), 0);
	assert_true(is_readable(requester.channel->fd, DEADLINE_MS));

	assert_int_equal(ibv_destroy_qp(requester.qp), 0);
	requester.qp = NULL;
	assert_false(is_readable(requester.context->async_fd, 0));
	assert_int_equal(ibv_destroy_cq(requester.receive_cq), 0);
	requester.receive_cq = NULL;
	assert_false(is_readable(requester.channel->fd, 0));
}

static atomic_long destroyer;
static atomic_bool has_returned;

static void *destroy_qp(void *qp)
{
	int error;

	destroyer = syscall(SYS_gettid);
	error = ibv_destroy_qp(qp);
	has_returned = true;
	return error ? qp : NULL;
}

static bool is_asleep(long thread)
{
	char path[64], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%ld/stat", thread);
	file = fopen(path, "r");
	if (!file)
		return false;
	if (fscanf(file, "%*s %*s %c", &state) != 1)
		state = 0;
	fclose(file);
	return state == 'S';
}

static void destroying_a_qp_waits_until_its_event_is_acknowledged(void **state)
{
	struct ibv_async_event event;
	int64_t start_ms = 0;
	pthread_t thread;
	void *failed;

	raise_drained_event();
	event = get_event(&requester, IBV_EVENT_SQ_DRAINED, requester.qp);
	assert_int_equal(pthread_create(&thread, NULL, destroy_qp, requester.qp), 0);
	requester.qp = NULL;
	while (!has_returned && !is_asleep(destroyer))
		keep_waiting(&start_ms);
	assert_false(has_returned);
	ibv_ack_async_event(&event);
	assert_int_equal(pthread_join(thread, &failed), 0);
	assert_null(failed);
}

int run_event_tests(void)
{
	const struct CMUnitTest tests[] = {
		ON_ALL(each_arming_gives_one_event),
		ON_ALL(only_a_solicited_message_wakes_a_cq_armed_for_those),
		ON(RC, a_failure_counts_as_solicited),
		ON_CONNECTED(the_first_packet_in_rtr_establishes_communication),
		ON(RC, unread_events_go_with_their_objects),
		ON(RC, destroying_a_qp_waits_until_its_event_is_acknowledged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
