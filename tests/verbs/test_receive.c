// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Frames reach posted buffers, or are counted as lost. */
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "queue_rig.h"

static int post(struct ibv_sge *pieces, int count)
{
	struct ibv_recv_wr wr = { .wr_id = 0, .sg_list = pieces, .num_sge = count }, *bad;

	return ibv_post_recv(near.qp, &wr, &bad);
}

static void frames_arrive_whole_and_in_order(void **state)
{
	const struct frame_desc frames[] = { { .length = 60 },
					     { .length = 1514, .tcp = true },
					     { .vlan_tag = 0x6005 } };

	rig_flow("trap", NULL);
	assert_int_equal(endpoint_post(&near, 0, DEPTH), 0);
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		assert_int_equal(wire_receive(&frames[i], 1),
				 !(rig.device.caps & HWCNTDV_CAP_DROP));
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		struct ibv_wc wc = await_completion(&near);

		assert_int_equal(wc.status, IBV_WC_SUCCESS);
		assert_int_equal(wc.opcode, IBV_WC_RECV);
		assert_int_equal(wc.wr_id, i);
		assert_holds(near.slots[i], wc.byte_len, &frames[i]);
	}
	assert_counts(.rx_buffer = 3, .cq_cqe = 3);
}

static void frames_stay_whole_as_the_ring_wraps(void **state)
{
	rig_flow("trap", NULL);
	for (uint16_t i = 0; i < 1000; i++) {
		const struct frame_desc desc = { .length = 1514 - i % 200, .dst_port = i };

		assert_int_equal(endpoint_post(&near, 0, 1), 0);
		wire_receive(&desc, 1);
		assert_holds(near.slots[0], await_completion(&near).byte_len, &desc);
	}
}

static void a_multicast_frame_reaches_each_subscriber(void **state)
{
	struct endpoint twin =
		endpoint_open(rig.context, (struct endpoint_options){ .depth = DEPTH });
	struct ibv_flow *flows[] = { steer(&near, "trap,udp"), steer(&twin, "trap,udp"),
				     steer(&near, "trap,udp"), steer(&twin, "trap,udp,prio=1"),
				     steer(&twin, "trap,udp") };

	assert_int_equal(endpoint_post(&near, 0, DEPTH) || endpoint_post(&twin, 0, DEPTH), 0);
	wire_receive(FRAME(.multicast = true), 2);
	wire_receive(ANY_FRAME, 1);
	assert_int_equal(drain(&near), 3);
	assert_int_equal(drain(&twin), 2);

	assert_int_equal(ibv_destroy_flow(flows[1]), 0);
	flows[1] = steer(&near, "trap,tcp");
	wire_receive(FRAME(.multicast = true), 1);
	assert_int_equal(drain(&twin), 1);
	for (size_t i = 0; i < ARRAY_SIZE(flows); i++)
		assert_int_equal(ibv_destroy_flow(flows[i]), 0);
	assert_int_equal(endpoint_close(&twin), 0);
}

static void a_frame_is_scattered(void **state)
{
	struct ibv_sge pieces[] = { endpoint_sge(&near, 0, 14), {}, endpoint_sge(&near, 1, 86) };

	rig_flow("trap", NULL);
	assert_int_equal(post(pieces, 3), 0);
	wire_receive(ANY_FRAME, 1);
	assert_completes(&near, 0, IBV_WC_SUCCESS);
	assert_int_equal(near.slots[0][14], 0);
	memcpy(near.slots[0] + 14, near.slots[1], 86);
	assert_holds(near.slots[0], 100, ANY_FRAME);
}

/* The next buffer is flushed though it had a frame, and so is one that is posted later. */
static void assert_receive_fails(struct ibv_sge sge, enum ibv_wc_status status)
{
	struct ibv_flow *flow = rig_flow("trap", NULL);

	assert_int_equal(post(&sge, 1), 0);
	assert_int_equal(endpoint_post(&near, 1, 2), 0);
	wire_receive(ANY_FRAME, 2);
	assert_completes(&near, 0, status);
	assert_int_equal(state_of(&near), IBV_QPS_ERR);
	assert_int_equal(endpoint_post(&near, 3, 1), 0);
	for (int id = 1; id < 4; id++)
		assert_completes(&near, id, IBV_WC_WR_FLUSH_ERR);

	assert_int_equal(raw_qp_move(near.qp, IBV_QPS_RESET), 0);
	endpoint_start(&near);
	assert_int_equal(endpoint_post(&near, 5, 1), 0);
	wire_receive(ANY_FRAME, 1);
	assert_completes(&near, 5, IBV_WC_SUCCESS);
	rig_destroy_flow(flow);
}

static void a_short_buffer_fails_the_qp(void **state)
{
	assert_receive_fails(endpoint_sge(&near, 0, 99), IBV_WC_LOC_LEN_ERR);
	assert_int_equal(near.slots[0][99], 0);
	assert_int_equal(queue_counts().cq_cqe, 5);
}

static void a_buffer_must_lie_in_a_writable_region_of_its_pd(void **state)
{
	struct ibv_pd *other_pd = ibv_alloc_pd(rig.context);
	struct ibv_mr *foreign =
		ibv_reg_mr(other_pd, near.slots, SLOT_SIZE, IBV_ACCESS_LOCAL_WRITE);
	struct ibv_mr *mr = ibv_reg_mr(near.qp->pd, near.slots, SLOT_SIZE, IBV_ACCESS_LOCAL_WRITE);
	uint64_t start = (uintptr_t)near.slots;
	uint32_t stale_key = mr->lkey;

	assert_receive_fails((struct ibv_sge){ start - 1, 100, mr->lkey }, IBV_WC_LOC_PROT_ERR);
	assert_receive_fails((struct ibv_sge){ start + 1, SLOT_SIZE, mr->lkey },
			     IBV_WC_LOC_PROT_ERR);
	assert_receive_fails((struct ibv_sge){ start, 100, foreign->lkey }, IBV_WC_LOC_PROT_ERR);
	assert_receive_fails((struct ibv_sge){ start, 100, UINT32_MAX }, IBV_WC_LOC_PROT_ERR);
	assert_int_equal(ibv_dereg_mr(mr), 0);
	mr = ibv_reg_mr(near.qp->pd, near.slots, SLOT_SIZE, 0);
	assert_int_not_equal(mr->lkey, stale_key);
	assert_receive_fails((struct ibv_sge){ start, 100, stale_key }, IBV_WC_LOC_PROT_ERR);
	assert_receive_fails((struct ibv_sge){ start, 100, mr->lkey }, IBV_WC_LOC_PROT_ERR);
	assert_int_equal(near.slots[0][0], 0);

	assert_int_equal(ibv_dealloc_pd(other_pd), EBUSY);
	assert_int_equal(ibv_dereg_mr(mr) || ibv_dereg_mr(foreign) || ibv_dealloc_pd(other_pd), 0);
}

static void a_region_needs_memory_that_allows_its_access(void **state)
{
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_fails_with(ibv_reg_mr(near.qp->pd, page, 1, IBV_ACCESS_LOCAL_WRITE), EFAULT);
	assert_fails_with(ibv_reg_mr(near.qp->pd, page, 1, IBV_ACCESS_REMOTE_WRITE), EINVAL);
	munmap(page, 1);
	assert_fails_with(ibv_reg_mr(near.qp->pd, page, 1, 0), EFAULT);
}

static void a_full_queue_and_a_long_list_are_refused(void **state)
{
	struct ibv_sge pieces[ENDPOINT_SGES + 1] = {};

	assert_int_equal(post(pieces, ARRAY_SIZE(pieces)), EINVAL);
	assert_int_equal(endpoint_post(&near, 0, DEPTH), 0);
	assert_int_equal(endpoint_post(&near, 0, 1), ENOMEM);
	assert_int_equal(raw_qp_move(near.qp, IBV_QPS_RESET), 0);
	assert_int_equal(endpoint_post(&near, 0, 1), EINVAL);
}

static void a_reset_takes_buffers_and_completions_back(void **state)
{
	rig_flow("trap", NULL);
	assert_int_equal(endpoint_post(&near, 0, DEPTH), 0);
	wire_receive(ANY_FRAME, 2);
	assert_int_equal(raw_qp_move(near.qp, IBV_QPS_RESET), 0);
	endpoint_start(&near);
	wire_receive(ANY_FRAME, 1);
	assert_int_equal(drain(&near), 0);
	assert_counts(.rx_buffer = 2, .cq_cqe = 2, .out_of_buffer = 1);
}

static void a_slow_reader_loses_only_its_own_frames(void **state)
{
	struct endpoint slow = endpoint_open(rig.context, (struct endpoint_options){ .depth = 2 });
	struct ibv_flow *flow = steer(&slow, "dont_trap");

	rig_flow("sniffer", NULL);
	assert_int_equal(endpoint_post(&slow, 0, 2) || endpoint_post(&near, 0, DEPTH), 0);
	assert_int_equal(wire_receive(ANY_FRAME, 5), 5);
	wire_send(ANY_FRAME, 1);
	assert_int_equal(drain(&slow), 2);
	assert_int_equal(drain(&near), 6);
	assert_counts(.rx_buffer = 8, .cq_cqe = 8, .out_of_buffer = 3);
	assert_int_equal(ibv_destroy_flow(flow) || endpoint_close(&slow), 0);
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void an_extended_cq_gives_the_tag_and_the_time(void **state)
{
	const struct ibv_flow_spec_action_tag tag = { IBV_FLOW_SPEC_ACTION_TAG, sizeof(tag),
						      0xabcdef };
	struct endpoint tagged = endpoint_open(
		rig.context,
		(struct endpoint_options){ .depth = 2,
					   .wc_flags = IBV_WC_EX_WITH_FLOW_TAG |
						       IBV_WC_EX_WITH_COMPLETION_TIMESTAMP |
						       IBV_WC_EX_WITH_BYTE_LEN });
	struct flow_attr attr = rule_attr("udp", NULL);
	uint64_t before = now_ns() / 1000 * 1000;
	struct ibv_cq_ex *cq = tagged.cq_ex;
	struct ibv_flow *flow;

	flow_attr_add(&attr, &tag, sizeof(tag));
	flow = flow_attr_create(&attr, tagged.qp);
	assert_int_equal(endpoint_post(&tagged, 1, 1), 0);
	wire_receive(ANY_FRAME, 1);
	assert_counts(.rx_buffer = 1, .cq_cqe = 1);

	assert_int_equal(ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}), 0);
	assert_int_equal(cq->wr_id, 1);
	assert_int_equal(ibv_wc_read_flow_tag(cq), 0xabcdef);
	assert_int_equal(ibv_wc_read_byte_len(cq), FRAME_DEFAULT_LENGTH);
	assert_in_range(ibv_wc_read_completion_ts(cq), before, now_ns());
	assert_int_equal(ibv_next_poll(cq), ENOENT);
	ibv_end_poll(cq);
	assert_int_equal(ibv_destroy_flow(flow) || endpoint_close(&tagged), 0);
}

static void a_join_delivers_its_group_once(void **state)
{
	union ibv_gid by_mac = { .raw = { 0xff, 0x0e } },
		      by_ip = { .raw = { [10] = 0xff, 0xff, 239 } };
	const struct frame_desc *desc = FRAME(.multicast = true);
	struct frame frame;

	frame_build(&frame, desc);
	memcpy(by_mac.raw + 10, frame.data, 6);
	memcpy(by_ip.raw + 13, frame.data + 3, 3);
	assert_int_equal(endpoint_post(&near, 0, DEPTH), 0);
	assert_int_equal(ibv_attach_mcast(near.qp, &(union ibv_gid){}, 0), EINVAL);
	for (int i = 0; i < 2; i++)
		assert_int_equal(ibv_attach_mcast(near.qp, &by_mac, 0) ||
					 ibv_attach_mcast(near.qp, &by_ip, 0),
				 0);
	assert_int_equal(wire_receive(desc, 1) + wire_receive(ANY_FRAME, 1), 2);
	assert_int_equal(drain(&near), 1);
	assert_int_equal(ibv_destroy_qp(near.qp), EBUSY);

	assert_int_equal(ibv_detach_mcast(near.qp, &by_mac, 0), 0);
	assert_int_equal(ibv_detach_mcast(near.qp, &by_mac, 0), EINVAL);
	wire_receive(desc, 1);
	assert_int_equal(drain(&near), 1);
	assert_int_equal(ibv_detach_mcast(near.qp, &by_ip, 0), 0);
	wire_receive(desc, 1);
	assert_int_equal(drain(&near), 0);
}

int run_receive_tests(void)
{
	const struct CMUnitTest receive[] = {
		QUEUE_TEST(frames_arrive_whole_and_in_order),
		QUEUE_TEST(frames_stay_whole_as_the_ring_wraps),
		QUEUE_TEST(a_multicast_frame_reaches_each_subscriber),
		QUEUE_TEST(a_frame_is_scattered),
		QUEUE_TEST(a_short_buffer_fails_the_qp),
		QUEUE_TEST(a_buffer_must_lie_in_a_writable_region_of_its_pd),
		QUEUE_TEST(a_region_needs_memory_that_allows_its_access),
		QUEUE_TEST(a_full_queue_and_a_long_list_are_refused),
		QUEUE_TEST(a_reset_takes_buffers_and_completions_back),
		QUEUE_TEST(a_slow_reader_loses_only_its_own_frames),
		QUEUE_TEST(an_extended_cq_gives_the_tag_and_the_time),
		QUEUE_TEST(a_join_delivers_its_group_once),
	};

	return cmocka_run_group_tests(receive, NULL, NULL);
}
