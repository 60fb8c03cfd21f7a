// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posted frames reach the wire, and completions raise their events. */
#include <poll.h>
#include <string.h>

#include "queue_rig.h"

#define SIGNALED IBV_SEND_SIGNALED
#define ROCE_MULTICAST FRAME(.multicast = true, .dst_port = ROCE_V2_PORT, .bth.opcode = 0x24)

static void assert_sent(const struct frame_desc *desc)
{
	struct frame frame;

	wire_take_sent(&frame);
	assert_holds(frame.data, frame.length, desc);
}

static int post(struct ibv_sge *pieces, int count, unsigned int flags)
{
	struct ibv_send_wr *bad, wr = {
		.sg_list = pieces, .num_sge = count, .opcode = IBV_WR_SEND, .send_flags = flags
	};

	return ibv_post_send(near.qp, &wr, &bad);
}

static void a_frame_is_gathered_sent_and_counted(void **state)
{
	struct ibv_sge pieces[] = { endpoint_sge(&near, 0, 20), {}, endpoint_sge(&near, 1, 80) };
	struct ibv_counters *counters = rig_count("egress,udp");
	struct frame frame;
	struct ibv_wc wc;

	frame_build(&frame, ANY_FRAME);
	memcpy(near.slots[0], frame.data, 20);
	memcpy(near.slots[1], frame.data + 20, 80);
	assert_int_equal(post(pieces, 3, SIGNALED), 0);
	assert_sent(ANY_FRAME);
	wc = await_completion(&near);
	assert_int_equal(wc.status, IBV_WC_SUCCESS);
	assert_int_equal(wc.opcode, IBV_WC_SEND);
	assert_frames(counters, 1);
	assert_counts(.cq_cqe = 1);
}

static void an_inline_frame_needs_no_key(void **state)
{
	struct frame frame;
	struct ibv_sge sge = { (uintptr_t)frame.data, FRAME_DEFAULT_LENGTH, 0 };

	frame_build(&frame, ANY_FRAME);
	assert_int_equal(post(&sge, 1, IBV_SEND_INLINE), 0);
	assert_sent(ANY_FRAME);
	sge.length = ENDPOINT_INLINE + 1;
	assert_int_equal(post(&sge, 1, IBV_SEND_INLINE), EINVAL);
}

static void a_slot_is_free_once_a_later_completion_is_polled(void **state)
{
	for (int round = 0; round < 3; round++) {
		for (uint32_t slot = 0; slot < DEPTH; slot++)
			assert_int_equal(send_frame(&near, slot, ANY_FRAME,
						    slot == DEPTH - 1 ? SIGNALED : 0),
					 0);
		assert_int_equal(send_frame(&near, 0, ANY_FRAME, 0), ENOMEM);
		assert_completes(&near, DEPTH - 1, IBV_WC_SUCCESS);
	}
	assert_counts(.cq_cqe = 3);
}

/* In a list of three, none of them signaled, the first is sent and the last is flushed. */
static void assert_send_fails(struct ibv_sge sge, enum ibv_wc_status status)
{
	struct ibv_sge good = endpoint_sge(&near, 0, FRAME_DEFAULT_LENGTH);
	struct ibv_counters *counters = rig_count("egress");
	struct ibv_send_wr list[3], *bad;

	for (int i = 0; i < 3; i++)
		list[i] = (struct ibv_send_wr){ .wr_id = i,
						.next = i < 2 ? &list[i + 1] : NULL,
						.sg_list = i == 1 ? &sge : &good,
						.num_sge = 1,
						.opcode = IBV_WR_SEND };
	assert_int_equal(ibv_post_send(near.qp, list, &bad), 0);
	assert_int_equal(state_of(&near), IBV_QPS_ERR);
	assert_int_equal(send_frame(&near, 3, ANY_FRAME, 0), 0);
	assert_completes(&near, 1, status);
	assert_completes(&near, 2, IBV_WC_WR_FLUSH_ERR);
	assert_completes(&near, 3, IBV_WC_WR_FLUSH_ERR);
	assert_frames(counters, 1);

	assert_int_equal(raw_qp_move(near.qp, IBV_QPS_RESET), 0);
	assert_int_equal(send_frame(&near, 3, ANY_FRAME, 0), EINVAL);
	endpoint_start(&near);
}

static void a_bad_key_or_length_fails_the_qp(void **state)
{
	assert_send_fails(endpoint_sge(&near, 1, FRAME_MAX_LENGTH + 1), IBV_WC_LOC_LEN_ERR);
	assert_send_fails(endpoint_sge(&near, 1, 13), IBV_WC_LOC_LEN_ERR);
	assert_send_fails(endpoint_sge(&near, DEPTH - 1, SLOT_SIZE + 1), IBV_WC_LOC_PROT_ERR);
	assert_send_fails((struct ibv_sge){ (uintptr_t)near.slots, 100, 0 }, IBV_WC_LOC_PROT_ERR);
	assert_counts(.cq_cqe = 12);
}

static void a_list_is_sent_up_to_the_request_that_is_refused(void **state)
{
	struct ibv_sge sge = endpoint_sge(&near, 0, FRAME_DEFAULT_LENGTH);
	struct ibv_send_wr *bad, write = { .opcode = IBV_WR_RDMA_WRITE };
	struct ibv_send_wr send = { .next = &write,
				    .sg_list = &sge,
				    .num_sge = 1,
				    .opcode = IBV_WR_SEND,
				    .send_flags = SIGNALED };

	assert_int_equal(ibv_post_send(near.qp, &send, &bad), EINVAL);
	assert_ptr_equal(bad, &write);
	assert_int_equal(drain(&near), 1);
	assert_int_equal(state_of(&near), IBV_QPS_RTS);
}

static void multicast_also_reaches_the_other_qps(void **state)
{
	struct ibv_context *context = open_test_device();
	struct endpoint other = endpoint_open(context, (struct endpoint_options){ .depth = 2 });
	struct ibv_counters *own = rig_count("udp"), *seen = rig_count("count_only,udp");
	struct ibv_flow *flow = steer(&other, "trap,udp");

	assert_int_equal(endpoint_post(&other, 0, 2) || endpoint_post(&near, 0, 2), 0);
	assert_int_equal(
		send_frame(&near, 2, ANY_FRAME, 0) || send_frame(&near, 3, ROCE_MULTICAST, 0), 0);
	assert_sent(ANY_FRAME);
	assert_sent(ROCE_MULTICAST);
	assert_holds(other.slots[0], await_completion(&other).byte_len, ROCE_MULTICAST);
	assert_int_equal(drain(&other) + drain(&near), 0);
	assert_frames(own, 0);
	assert_frames(seen, 1);
	assert_counts(.rx_buffer = 1, .cq_cqe = 1, .tx_pkt = 1);
	assert_int_equal(
		ibv_destroy_flow(flow) || endpoint_close(&other) || ibv_close_device(context), 0);
}

static bool is_readable(int fd)
{
	queue_counts();
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0);
}

static int take_events(void)
{
	struct ibv_cq *cq;
	void *context;
	int count = 0;

	for (; is_readable(near.channel->fd); count++) {
		assert_int_equal(ibv_get_cq_event(near.channel, &cq, &context), 0);
		assert_ptr_equal(cq, near.cq);
		ibv_ack_cq_events(cq, 1);
	}
	return count;
}

static void each_arming_gives_one_event(void **state)
{
	rig_flow("trap", NULL);
	assert_int_equal(endpoint_post(&near, 0, DEPTH), 0);
	wire_receive(ANY_FRAME, 1);
	assert_int_equal(take_events(), 0);

	assert_int_equal(ibv_req_notify_cq(near.cq, 0), 0);
	wire_receive(ANY_FRAME, 2);
	assert_int_equal(take_events(), 1);

	assert_int_equal(ibv_req_notify_cq(near.cq, 0) || send_frame(&near, 7, ANY_FRAME, 0), 0);
	assert_int_equal(take_events(), 0);
	assert_int_equal(send_frame(&near, 7, ANY_FRAME, SIGNALED) ||
				 send_frame(&near, 7, ANY_FRAME, SIGNALED),
			 0);
	assert_int_equal(take_events(), 1);
	assert_counts(.rx_buffer = 3, .cq_cqe = 5, .cq_notify = 2);
}

static void a_frame_between_a_poll_and_the_arming_gives_an_event(void **state)
{
	rig_flow("trap", NULL);
	assert_int_equal(endpoint_post(&near, 0, DEPTH), 0);
	wire_receive(ANY_FRAME, 2);
	assert_completes(&near, 0, IBV_WC_SUCCESS);
	assert_int_equal(ibv_req_notify_cq(near.cq, 0), 0);
	assert_int_equal(take_events(), 1);

	assert_completes(&near, 1, IBV_WC_SUCCESS);
	assert_int_equal(ibv_req_notify_cq(near.cq, 0), 0);
	assert_int_equal(take_events(), 0);
}

/* The last event stays unread, and must not keep the CQ from being destroyed. */
static void a_cq_armed_for_solicited_completions_hears_of_failures(void **state)
{
	rig_flow("trap", NULL);
	assert_int_equal(endpoint_post(&near, 0, 2) || ibv_req_notify_cq(near.cq, 1), 0);
	wire_receive(ANY_FRAME, 1);
	assert_int_equal(take_events(), 0);
	assert_int_equal(raw_qp_move(near.qp, IBV_QPS_ERR), 0);
	assert_true(is_readable(near.channel->fd));
	assert_completes(&near, 0, IBV_WC_SUCCESS);
	assert_completes(&near, 1, IBV_WC_WR_FLUSH_ERR);
}

static void an_overrun_is_reported(void **state)
{
	for (int by_sends = 0; by_sends < 2; by_sends++) {
		struct endpoint small = endpoint_open(
			rig.context, (struct endpoint_options){ .depth = DEPTH, .cq_depth = 3 });
		struct ibv_flow *flow = steer(&small, "trap");
		struct ibv_async_event event;

		assert_int_equal(endpoint_post(&small, 0, DEPTH), 0);
		for (int i = 0; i <= small.cq->cqe; i++) {
			assert_false(is_readable(rig.context->async_fd));
			if (by_sends)
				assert_int_equal(send_frame(&small, i, ANY_FRAME, SIGNALED), 0);
			else
				wire_receive(ANY_FRAME, 1);
		}
		assert_true(is_readable(rig.context->async_fd));
		assert_int_equal(ibv_get_async_event(rig.context, &event), 0);
		assert_int_equal(event.event_type, IBV_EVENT_CQ_ERR);
		assert_ptr_equal(event.element.cq, small.cq);
		ibv_ack_async_event(&event);
		assert_int_equal(drain(&small), small.cq->cqe);
		assert_int_equal(drain(&small), -EOVERFLOW);
		assert_int_equal(ibv_destroy_flow(flow) || endpoint_close(&small), 0);
	}
}

int run_send_tests(void)
{
	const struct CMUnitTest send[] = {
		QUEUE_TEST(a_frame_is_gathered_sent_and_counted),
		QUEUE_TEST(an_inline_frame_needs_no_key),
		QUEUE_TEST(a_slot_is_free_once_a_later_completion_is_polled),
		QUEUE_TEST(a_bad_key_or_length_fails_the_qp),
		QUEUE_TEST(a_list_is_sent_up_to_the_request_that_is_refused),
		QUEUE_TEST(multicast_also_reaches_the_other_qps),
		QUEUE_TEST(each_arming_gives_one_event),
		QUEUE_TEST(a_frame_between_a_poll_and_the_arming_gives_an_event),
		QUEUE_TEST(a_cq_armed_for_solicited_completions_hears_of_failures),
		QUEUE_TEST(an_overrun_is_reported),
	};

	return cmocka_run_group_tests(send, NULL, NULL);
}
