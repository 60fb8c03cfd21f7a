// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion counters and raw packet QPs, over either transport. It is run as test_verbs is. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "cntr.h"
#include "queue_rig.h"

#define CNTR_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

/* Its CQ holds DEPTH - 1 completions. */
static struct endpoint counted;
static struct ibv_flow *flow;
static struct ibv_comp_cntr *sent, *received;

static int setup(void **state)
{
	queue_setup(state);
	counted = endpoint_open(rig.context,
				(struct endpoint_options){ .depth = DEPTH, .cq_depth = DEPTH - 1 });
	assert_int_equal(raw_qp_move(counted.qp, IBV_QPS_RESET), 0);
	sent = count_on(counted.qp, BYTES, OP(SEND));
	received = count_on(counted.qp, REQUESTS, OP(RECV));
	endpoint_start(&counted);
	flow = steer(&counted, "trap,udp");
	return 0;
}

static void close_counted(void)
{
	assert_int_equal(ibv_destroy_flow(flow), 0);
	assert_int_equal(endpoint_close(&counted), 0);
	counted.qp = NULL;
}

static int teardown(void **state)
{
	int failed;

	if (counted.qp)
		close_counted();
	failed = destroy_cntrs();
	return failed + queue_teardown(state);
}

static void arrive(const struct frame_desc *desc, unsigned int count)
{
	wire_receive(desc, count);
	/* The embedded device catches up with its interface before any command. */
	queue_counts();
}

static void values_are_set_and_raised_apart(void **state)
{
	assert_cntr(sent, 0, 0);
	assert_int_equal(ibv_set_comp_cntr(sent, 1ull << 40), 0);
	assert_int_equal(ibv_set_err_comp_cntr(sent, 7), 0);
	assert_int_equal(ibv_inc_comp_cntr(sent, 2), 0);
	assert_int_equal(ibv_inc_err_comp_cntr(sent, 30), 0);
	assert_cntr(sent, (1ull << 40) + 2, 37);
	assert_int_equal(ibv_set_comp_cntr(sent, UINT64_MAX), 0);
	assert_int_equal(ibv_inc_comp_cntr(sent, 1), 0);
	assert_cntr(sent, 0, 37);
}

static void creation_has_its_limits(void **state)
{
	struct ibv_comp_cntr_init_attr unknown[] = { { .comp_mask = 1 },
						     { .flags = 1 },
						     { .type = BYTES + 1 } };
	struct ibv_comp_cntr_init_attr plain = {};
	struct ibv_comp_cntr_caps caps;
	struct ibv_comp_cntr **all;
	uint32_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
		assert_fails_with(ibv_create_comp_cntr(rig.context, &unknown[i]), ENOTSUP);
	assert_int_equal(ibv_query_comp_cntr_caps(rig.context, &caps), 0);
	all = calloc(caps.max_counters, sizeof(struct ibv_comp_cntr *));
	while (count < caps.max_counters &&
	       (all[count] = ibv_create_comp_cntr(rig.context, &plain)))
		count++;
	assert_int_equal(errno, ENOMEM);
	assert_int_equal(count + 2, caps.max_counters);
	while (count)
		assert_int_equal(ibv_destroy_comp_cntr(all[--count]), 0);
	free(all);
}

static void attaching_has_its_rules(void **state)
{
	struct ibv_qp_attach_comp_cntr_attr extended = { .comp_mask = 1, .op_mask = OP(SEND) };
	struct ibv_qp *qp = raw_qp_create(rig.context);
	struct ibv_comp_cntr_caps caps;

	assert_int_equal(try_attach(near.qp, sent, OP(SEND)), EINVAL); /* in RTS */
	assert_int_equal(try_attach(qp, sent, 0), EINVAL);
	assert_int_equal(ibv_qp_attach_comp_cntr(qp, sent, &extended), ENOTSUP);
	assert_int_equal(raw_qp_move(qp, IBV_QPS_INIT), 0);
	assert_int_equal(try_attach(qp, received, OP(RECV)), 0);
	assert_int_equal(try_attach(qp, sent, OP(SEND) | OP(RECV)), EBUSY);
	assert_int_equal(try_attach(qp, sent, OP(SEND)), 0);

	assert_int_equal(ibv_query_comp_cntr_caps(rig.context, &caps), 0);
	for (uint32_t op = OP(RDMA_READ); op; op <<= 1)
		assert_int_equal(try_attach(qp, sent, op),
				 caps.supported_qp_attach_ops & op ? 0 : ENOTSUP);
	close_counted();
	assert_int_equal(ibv_destroy_comp_cntr(received), EBUSY);
	assert_int_equal(raw_qp_destroy(qp), 0);
}

static void sends_count_whether_signalled_or_not(void **state)
{
	assert_int_equal(send_frame(&counted, 0, FRAME(.length = 60), 0), 0);
	assert_int_equal(send_frame(&counted, 1, FRAME(.length = 1000), IBV_SEND_SIGNALED), 0);
	assert_int_equal(send_frame(&near, 0, ANY_FRAME, 0), 0);
	assert_cntr(sent, 1060, 0);
	assert_int_equal(raw_qp_move(counted.qp, IBV_QPS_ERR), 0);
	assert_int_equal(send_frame(&counted, 2, ANY_FRAME, 0), 0);
	assert_cntr(sent, 1060, 1);
	assert_cntr(received, 0, 0);
}

static void a_counted_frame_is_in_its_buffer(void **state)
{
	assert_int_equal(endpoint_post(&counted, 0, 4), 0);
	wire_receive(FRAME(.dst_port = 5), 2);
	await_completed(received, 2);
	assert_holds(counted.slots[1], FRAME_DEFAULT_LENGTH, FRAME(.dst_port = 5));
	/* These wait in the ring, behind those that the read has moved to the CQ. */
	arrive(ANY_FRAME, 2);
	for (int slot = 0; slot < 4; slot++)
		assert_completes(&counted, slot, IBV_WC_SUCCESS);
	assert_cntr(received, 4, 0);
}

static void failed_and_flushed_receives_are_errors(void **state)
{
	struct ibv_sge piece = endpoint_sge(&counted, 1, 10);
	struct ibv_recv_wr short_one = { .sg_list = &piece, .num_sge = 1 }, *bad;

	assert_int_equal(endpoint_post(&counted, 0, 1), 0);
	assert_int_equal(ibv_post_recv(counted.qp, &short_one, &bad), 0);
	assert_int_equal(endpoint_post(&counted, 2, 3), 0);
	arrive(ANY_FRAME, 2);
	assert_cntr(received, 1, 4);
	assert_int_equal(state_of(&counted), IBV_QPS_ERR);
}

static void what_has_arrived_counts_before_a_change(void **state)
{
	assert_int_equal(endpoint_post(&counted, 0, DEPTH), 0);
	arrive(ANY_FRAME, 1);
	assert_int_equal(ibv_set_comp_cntr(received, 100), 0);
	arrive(ANY_FRAME, 2);
	assert_int_equal(raw_qp_move(counted.qp, IBV_QPS_RESET), 0);
	assert_cntr(received, 102, 0);
	assert_int_equal(drain(&counted), 0);

	endpoint_start(&counted);
	assert_int_equal(endpoint_post(&counted, 0, DEPTH), 0);
	arrive(ANY_FRAME, 3);
	assert_int_equal(ibv_destroy_flow(flow), 0);
	assert_int_equal(ibv_destroy_qp(counted.qp), 0);
	assert_cntr(received, 105, 0);
	assert_int_equal(drain(&counted), 0);

	/* For the teardown. */
	counted.qp = ibv_create_qp(counted.mr->pd,
				   &(struct ibv_qp_init_attr){ .send_cq = counted.cq,
							       .recv_cq = counted.cq,
							       .qp_type = IBV_QPT_RAW_PACKET });
	flow = steer(&counted, "trap,udp");
}

static void one_counter_sums_several_qps(void **state)
{
	struct endpoint twin = endpoint_open(rig.context, (struct endpoint_options){ .depth = 4 });
	struct ibv_flow *twins;

	assert_int_equal(raw_qp_move(twin.qp, IBV_QPS_RESET), 0);
	assert_int_equal(try_attach(twin.qp, received, OP(SEND) | OP(RECV)), 0);
	endpoint_start(&twin);
	twins = steer(&twin, "trap,tcp");
	assert_int_equal(endpoint_post(&counted, 0, 4) || endpoint_post(&twin, 0, 4), 0);
	arrive(FRAME(.tcp = true), 2);
	arrive(ANY_FRAME, 1);
	assert_int_equal(endpoint_send(&twin, ANY_FRAME), 0);
	assert_cntr(received, 4, 0);
	assert_int_equal(ibv_destroy_flow(twins) || endpoint_close(&twin), 0);
	arrive(ANY_FRAME, 1);
	assert_cntr(received, 5, 0);
}

static void a_cq_that_is_never_polled_overflows(void **state)
{
	struct ibv_async_event event;
	struct ibv_wc wc;

	assert_int_equal(endpoint_post(&counted, 0, DEPTH), 0);
	for (int i = 1; i <= DEPTH; i++) {
		wire_receive(ANY_FRAME, 1);
		await_completed(received, i);
	}
	assert_int_equal(drain(&counted), DEPTH - 1);
	assert_int_equal(ibv_poll_cq(counted.cq, 1, &wc), -EOVERFLOW);
	assert_int_equal(ibv_get_async_event(rig.context, &event), 0);
	ibv_ack_async_event(&event);
	assert_int_equal(event.event_type, IBV_EVENT_CQ_ERR);
}

static void *keep_reading(void *stops)
{
	uint64_t value;

	while (!*(atomic_bool *)stops) {
		ibv_read_comp_cntr(received, &value);
		sched_yield();
	}
	return NULL;
}

static void a_reader_takes_nothing_from_a_poller(void **state)
{
	static atomic_bool stops;
	pthread_t reader;

	assert_int_equal(pthread_create(&reader, NULL, keep_reading, &stops), 0);
	for (int round = 0; round < 100; round++) {
		assert_int_equal(endpoint_post(&counted, 0, 4), 0);
		wire_receive(ANY_FRAME, 4);
		for (int slot = 0; slot < 4; slot++)
			assert_completes(&counted, slot, IBV_WC_SUCCESS);
	}
	stops = true;
	pthread_join(reader, NULL);
	assert_cntr(received, 400, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CNTR_TEST(values_are_set_and_raised_apart),
		CNTR_TEST(creation_has_its_limits),
		CNTR_TEST(attaching_has_its_rules),
		CNTR_TEST(sends_count_whether_signalled_or_not),
		CNTR_TEST(a_counted_frame_is_in_its_buffer),
		CNTR_TEST(failed_and_flushed_receives_are_errors),
		CNTR_TEST(what_has_arrived_counts_before_a_change),
		CNTR_TEST(one_counter_sums_several_qps),
		CNTR_TEST(a_cq_that_is_never_polled_overflows),
		CNTR_TEST(a_reader_takes_nothing_from_a_poller),
	};

	wire_open();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
