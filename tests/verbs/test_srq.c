// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* QPs that share their receive buffers. */
#include <poll.h>

#include "queue_rig.h"

#define SRQ_TEST(test) cmocka_unit_test_setup_teardown(test, srq_setup, srq_teardown)
#define TO(sharer) FRAME(.tcp = (sharer))

static struct ibv_srq *srq;
/* Each has a CQ of its own. The first gets UDP, and the second TCP. */
static struct endpoint sharers[2];
static struct ibv_flow *flows[2];

static void open_sharer(int index)
{
	struct endpoint *sharer = &sharers[index];
	struct ibv_qp_init_attr attr = { .srq = srq,
					 .cap.max_recv_wr = UINT32_MAX,
					 .qp_type = IBV_QPT_RAW_PACKET };
	/* The buffers' keys are those of the SRQ's domain. */
	struct ibv_pd *pd = ibv_alloc_pd(rig.context);

	sharer->cq = attr.send_cq = attr.recv_cq =
		ibv_create_cq(rig.context, DEPTH, NULL, near.channel, 0);
	sharer->qp = ibv_create_qp(pd, &attr);
	assert_non_null(sharer->qp);
	endpoint_start(sharer);
	flows[index] = steer(sharer, index ? "trap,tcp" : "trap,udp");
}

static int close_sharer(int index)
{
	return ibv_destroy_flow(flows[index]) || raw_qp_destroy(sharers[index].qp);
}

static int srq_setup(void **state)
{
	queue_setup(state);
	srq = ibv_create_srq(near.qp->pd, &(struct ibv_srq_init_attr){ .attr = { DEPTH, 1 } });
	assert_non_null(srq);
	open_sharer(0);
	open_sharer(1);
	return 0;
}

static int srq_teardown(void **state)
{
	int failed = close_sharer(0) || close_sharer(1) || ibv_destroy_srq(srq);

	return queue_teardown(state) + failed;
}

static int post_one(uint32_t slot, uint32_t length)
{
	struct ibv_sge sge = endpoint_sge(&near, slot, length);
	struct ibv_recv_wr wr = { .wr_id = slot, .sg_list = &sge, .num_sge = 1 }, *bad;

	return ibv_post_srq_recv(srq, &wr, &bad);
}

static void post(uint32_t first_slot, uint32_t count)
{
	for (uint32_t slot = first_slot; slot < first_slot + count; slot++)
		assert_int_equal(post_one(slot, SLOT_SIZE), 0);
}

static void assert_receives(int sharer, uint32_t slot)
{
	struct ibv_wc wc = await_completion(&sharers[sharer]);

	assert_int_equal(wc.status, IBV_WC_SUCCESS);
	assert_int_equal(wc.wr_id, slot);
	assert_holds(near.slots[slot], wc.byte_len, TO(sharer));
}

static void qps_take_the_buffers_in_order(void **state)
{
	for (int round = 0; round < 3; round++) {
		post(0, DEPTH);
		assert_int_equal(post_one(0, SLOT_SIZE), ENOMEM);
		for (uint32_t slot = 0; slot < DEPTH; slot++) {
			wire_receive(TO(slot % 3 == 0), 1);
			assert_receives(slot % 3 == 0, slot);
		}
	}
	assert_counts(.rx_buffer = 24, .cq_cqe = 24);
}

static void one_qp_may_use_every_buffer_and_no_more(void **state)
{
	wire_receive(TO(0), 2);
	assert_counts(.out_of_buffer = 2);
	post(0, 5);
	wire_receive(TO(0), 8);
	assert_int_equal(drain(&sharers[0]), 5);
	assert_counts(.rx_buffer = 5, .cq_cqe = 5, .out_of_buffer = 5);
}

static void a_frame_whose_buffer_was_taken_waits_and_raises_an_event(void **state)
{
	struct pollfd event = { .fd = near.channel->fd, .events = POLLIN };

	post(0, 2);
	wire_receive(TO(0), 3);
	wire_receive(TO(1), 3);
	assert_int_equal(drain(&sharers[0]), 2);
	assert_int_equal(ibv_req_notify_cq(sharers[1].cq, 0), 0);
	assert_int_equal(drain(&sharers[1]), 0);
	assert_int_equal(poll(&event, 1, 0), 0);

	post(2, 3);
	assert_int_equal(poll(&event, 1, DEADLINE_MS), 1);
	assert_receives(1, 2);
	assert_receives(1, 3);
	assert_int_equal(drain(&sharers[1]), 0);
	assert_counts(.rx_buffer = 4, .cq_cqe = 4, .cq_notify = 1, .out_of_buffer = 2);
}

static void a_qp_that_fails_or_goes_leaves_the_buffers(void **state)
{
	assert_int_equal(post_one(0, 20), 0);
	post(1, 3);
	wire_receive(TO(0), 1);
	assert_completes(&sharers[0], 0, IBV_WC_LOC_LEN_ERR);
	assert_int_equal(state_of(&sharers[0]), IBV_QPS_ERR);
	assert_int_equal(drain(&sharers[0]), 0);
	wire_receive(TO(1), 1);
	assert_receives(1, 1);

	assert_int_equal(raw_qp_move(sharers[0].qp, IBV_QPS_RESET), 0);
	endpoint_start(&sharers[0]);
	wire_receive(TO(0), 1);
	assert_receives(0, 2);

	assert_int_equal(close_sharer(0), 0);
	open_sharer(0);
	wire_receive(TO(0), 2);
	assert_receives(0, 3);
	assert_counts(.rx_buffer = 4, .cq_cqe = 4, .out_of_buffer = 1);
}

static void an_srq_has_limits_and_is_held(void **state)
{
	struct ibv_recv_wr wr = {}, *bad;
	struct ibv_srq_init_attr init = {};
	struct ibv_device_attr device;
	struct ibv_srq_attr attr;

	assert_int_equal(ibv_destroy_srq(srq), EBUSY);
	assert_int_equal(ibv_post_recv(sharers[0].qp, &wr, &bad), EINVAL);
	assert_int_equal(ibv_query_srq(srq, &attr), 0);
	assert_int_equal(attr.max_wr, DEPTH);
	assert_int_equal(ibv_modify_srq(srq, &attr, IBV_SRQ_LIMIT),
			 rig.device.caps & HWCNTDV_CAP_EMBEDDED ? 0 : EOPNOTSUPP);

	assert_int_equal(ibv_query_device(rig.context, &device), 0);
	assert_true(device.max_srq > 0);
	init.attr = (struct ibv_srq_attr){ .max_wr = device.max_srq_wr + 1 };
	assert_fails_with(ibv_create_srq(srq->pd, &init), EINVAL);
	init.attr = (struct ibv_srq_attr){ .max_wr = 1, .max_sge = device.max_srq_sge + 1 };
	assert_fails_with(ibv_create_srq(srq->pd, &init), EINVAL);
}

int run_srq_tests(void)
{
	const struct CMUnitTest shared_receives[] = {
		SRQ_TEST(qps_take_the_buffers_in_order),
		SRQ_TEST(one_qp_may_use_every_buffer_and_no_more),
		SRQ_TEST(a_frame_whose_buffer_was_taken_waits_and_raises_an_event),
		SRQ_TEST(a_qp_that_fails_or_goes_leaves_the_buffers),
		SRQ_TEST(an_srq_has_limits_and_is_held),
	};

	return cmocka_run_group_tests(shared_receives, NULL, NULL);
}
