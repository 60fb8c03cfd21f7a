// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sending with the ibv_wr_*() calls. */
#include <string.h>

#include "queue_rig.h"

#define BUILDER_TEST(test) cmocka_unit_test_setup_teardown(test, builder_setup, builder_teardown)

static struct endpoint sender;
static struct ibv_qp_ex *qp;

static struct ibv_qp *create_qp(uint64_t operations)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = near.cq,
		.recv_cq = near.cq,
		.cap = { .max_send_wr = DEPTH,
			 .max_send_sge = 2,
			 .max_inline_data = FRAME_DEFAULT_LENGTH },
		.qp_type = IBV_QPT_RAW_PACKET,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = near.qp->pd,
		.send_ops_flags = operations,
	};

	return ibv_create_qp_ex(rig.context, &attr);
}

static int builder_setup(void **state)
{
	struct frame frame;

	queue_setup(state);
	sender = (struct endpoint){ .qp = create_qp(IBV_QP_EX_WITH_SEND), .cq = near.cq };
	assert_non_null(sender.qp);
	endpoint_start(&sender);
	qp = ibv_qp_to_qp_ex(sender.qp);
	assert_non_null(qp);
	frame_build(&frame, ANY_FRAME);
	memcpy(near.slots[0], frame.data, frame.length);
	return 0;
}

static int builder_teardown(void **state)
{
	int failed = ibv_destroy_qp(sender.qp);

	return queue_teardown(state) + failed;
}

static void begin_send(uint64_t id)
{
	qp->wr_id = id;
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_send(qp);
}

static void start_with_sends(int count)
{
	ibv_wr_start(qp);
	for (int i = 0; i < count; i++) {
		begin_send(i);
		ibv_wr_set_sge(qp, near.mr->lkey, (uintptr_t)near.slots[0], FRAME_DEFAULT_LENGTH);
	}
}

static void every_setter_gives_a_frame(void **state)
{
	struct ibv_sge pieces[] = { endpoint_sge(&near, 0, 30), endpoint_sge(&near, 0, 70) };
	struct frame frame;

	pieces[1].addr += 30;
	frame_build(&frame, ANY_FRAME);
	start_with_sends(1);
	begin_send(1);
	ibv_wr_set_sge_list(qp, 2, pieces);
	begin_send(2);
	ibv_wr_set_inline_data(qp, frame.data, frame.length);
	begin_send(3);
	ibv_wr_set_inline_data_list(qp, 3,
				    (struct ibv_data_buf[]){ { frame.data, 1 },
							     { frame.data + 1, 9 },
							     { frame.data + 10, 90 } });
	/* Inline bytes are free once their setter has returned. */
	memset(&frame, 0xff, sizeof(frame));
	assert_int_equal(ibv_wr_complete(qp), 0);

	for (int id = 0; id < 4; id++) {
		assert_completes(&sender, id, IBV_WC_SUCCESS);
		wire_take_sent(&frame);
		assert_holds(frame.data, frame.length, ANY_FRAME);
	}
}

static void a_list_that_is_aborted_or_refused_sends_nothing(void **state)
{
	struct ibv_counters *counters = rig_count("egress");

	start_with_sends(2);
	ibv_wr_abort(qp);

	start_with_sends(DEPTH + 1);
	assert_int_equal(ibv_wr_complete(qp), ENOMEM);

	start_with_sends(1);
	begin_send(1);
	ibv_wr_set_inline_data(qp, near.slots[0], FRAME_DEFAULT_LENGTH + 1);
	assert_int_equal(ibv_wr_complete(qp), EINVAL);

	start_with_sends(1);
	begin_send(1);
	ibv_wr_set_sge_list(qp, 3, (struct ibv_sge[3]){});
	assert_int_equal(ibv_wr_complete(qp), EINVAL);
	assert_frames(counters, 0);

	start_with_sends(DEPTH - 1);
	assert_int_equal(ibv_wr_complete(qp), 0);
	start_with_sends(2);
	assert_int_equal(ibv_wr_complete(qp), ENOMEM);
	assert_frames(counters, DEPTH - 1);
	assert_int_equal(drain(&sender), DEPTH - 1);
}

static void the_calls_are_only_for_sends_and_when_asked_for(void **state)
{
	assert_null(ibv_qp_to_qp_ex(near.qp));
	assert_fails_with(create_qp(IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_TSO), EOPNOTSUPP);
}

int run_send_ex_tests(void)
{
	const struct CMUnitTest extended_sends[] = {
		BUILDER_TEST(every_setter_gives_a_frame),
		BUILDER_TEST(a_list_that_is_aborted_or_refused_sends_nothing),
		QUEUE_TEST(the_calls_are_only_for_sends_and_when_asked_for),
	};

	return cmocka_run_group_tests(extended_sends, NULL, NULL);
}
