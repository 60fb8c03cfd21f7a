// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A QP sends no faster than its limit. */
#include <time.h>

#include "queue_rig.h"

#define KBPS 80
/* Of a frame of the default length, at that rate. */
#define FRAME_US 10000

static uint64_t clock_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000ull + now.tv_nsec / 1000;
}

static uint32_t limit_of(struct ibv_qp *qp)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	assert_int_equal(ibv_query_qp(qp, &attr, IBV_QP_RATE_LIMIT, &init), 0);
	return attr.rate_limit;
}

static void a_list_is_paced_after_its_burst(void **state)
{
	struct ibv_qp_rate_limit_attr limit = { KBPS, .max_burst_sz = 3 * FRAME_DEFAULT_LENGTH };
	struct ibv_sge sge = endpoint_sge(&near, 0, FRAME_DEFAULT_LENGTH);
	struct ibv_counters *counters = rig_count("egress");
	struct ibv_send_wr list[DEPTH], *bad;
	uint64_t start = clock_us();

	for (int i = 0; i < DEPTH; i++)
		list[i] = (struct ibv_send_wr){ .wr_id = i,
						.next = i + 1 < DEPTH ? &list[i + 1] : NULL,
						.sg_list = &sge,
						.num_sge = 1,
						.opcode = IBV_WR_SEND,
						.send_flags = IBV_SEND_SIGNALED };
	assert_int_equal(ibv_modify_qp_rate_limit(near.qp, &limit), 0);
	assert_int_equal(ibv_post_send(near.qp, list, &bad), 0);
	for (int i = 0; i < DEPTH; i++)
		assert_completes(&near, i, IBV_WC_SUCCESS);
	assert_true(clock_us() - start >= (uint64_t)(DEPTH - 3) * FRAME_US);
	assert_frames(counters, DEPTH);
}

static void a_limit_comes_with_a_state_and_goes_with_a_reset(void **state)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_RTS, .rate_limit = KBPS };
	uint64_t start = clock_us();

	assert_int_equal(ibv_modify_qp(near.qp, &attr, IBV_QP_STATE | IBV_QP_RATE_LIMIT), 0);
	assert_int_equal(limit_of(near.qp), KBPS);
	for (int i = 0; i < DEPTH; i++)
		assert_int_equal(endpoint_send(&near, ANY_FRAME), 0);
	assert_int_equal(drain(&near), DEPTH);
	/* The default burst is a frame and a millisecond. */
	assert_true(clock_us() - start >= (DEPTH - 1) * FRAME_US - 1000);

	assert_int_equal(raw_qp_move(near.qp, IBV_QPS_RESET), 0);
	assert_int_equal(limit_of(near.qp), 0);
	assert_int_equal(ibv_modify_qp(near.qp, &attr, IBV_QP_STATE | IBV_QP_RATE_LIMIT), EINVAL);
	assert_int_equal(limit_of(near.qp), 0);
}

static void the_advertised_range_is_taken(void **state)
{
	struct ibv_qp_rate_limit_attr limit = {};
	struct ibv_device_attr_ex device;

	assert_int_equal(ibv_query_device_ex(rig.context, NULL, &device), 0);
	assert_true(
		ibv_is_qpt_supported(device.packet_pacing_caps.supported_qpts, IBV_QPT_RAW_PACKET));
	limit.rate_limit = device.packet_pacing_caps.qp_rate_limit_min;
	assert_int_equal(ibv_modify_qp_rate_limit(near.qp, &limit), 0);
	limit.rate_limit = device.packet_pacing_caps.qp_rate_limit_max;
	assert_int_equal(ibv_modify_qp_rate_limit(near.qp, &limit), 0);
	limit.rate_limit++;
	assert_int_equal(ibv_modify_qp_rate_limit(near.qp, &limit), EINVAL);
	assert_int_equal(limit_of(near.qp), device.packet_pacing_caps.qp_rate_limit_max);
}

int run_rate_limit_tests(void)
{
	const struct CMUnitTest rate_limits[] = {
		QUEUE_TEST(a_list_is_paced_after_its_burst),
		QUEUE_TEST(a_limit_comes_with_a_state_and_goes_with_a_reset),
		QUEUE_TEST(the_advertised_range_is_taken),
	};

	return cmocka_run_group_tests(rate_limits, NULL, NULL);
}
