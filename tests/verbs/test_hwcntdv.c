// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The calls and matches that only hwcntdv has. */
#include <stdio.h>
#include <string.h>

#include "rig.h"

#define ROCE(...) FRAME(.dst_port = ROCE_V2_PORT, __VA_ARGS__)

static void the_device_is_recognized(void **state)
{
	assert_true(hwcntdv_is_supported(rig.context->device));
}

static void the_limits_are_the_documented_ones(void **state)
{
	assert_true(rig.device.max_rules >= 262144);
	assert_true(rig.device.max_counter_sets >= 262144);
	assert_int_equal(rig.device.max_indexes, 8191);
	assert_int_equal(rig.device.max_specs, 10);
	assert_int_equal(rig.device.flow_priorities, 16);
	assert_int_equal(rig.device.rx_count_priorities, 2);
	assert_int_equal(rig.device.tx_count_priorities, 1);
	assert_in_range(rig.device.cache_period_us, 1, 1000000);
}

static void only_the_driver_can_drop_live_frames(void **state)
{
	bool embedded = rig.device.caps & HWCNTDV_CAP_EMBEDDED;

	assert_int_equal(rig.device.caps & HWCNTDV_CAP_DROP, embedded ? 0 : HWCNTDV_CAP_DROP);
}

static void a_query_fills_the_size_it_is_given(void **state)
{
	struct {
		struct hwcntdv_device_attr attr;
		uint64_t future;
	} buffer;

	memset(&buffer, 0xff, sizeof(buffer));
	assert_int_equal(hwcntdv_query_device(rig.context, &buffer.attr, sizeof(buffer.attr.caps)),
			 0);
	assert_int_equal(buffer.attr.caps, rig.device.caps);
	assert_int_equal(buffer.attr.max_rules, UINT32_MAX);

	assert_int_equal(hwcntdv_query_device(rig.context, &buffer.attr, sizeof(buffer)), 0);
	assert_int_equal(buffer.attr.max_rules, rig.device.max_rules);
	assert_int_equal(buffer.future, 0);
}

static void roce_fields_match(void **state)
{
	struct ibv_counters *all = rig_count("count_only,roce");
	struct ibv_counters *v1 = rig_count("count_only,rocev1");
	struct ibv_counters *opcode = rig_count("count_only,rocev2.opcode=0x81");
	struct ibv_counters *qp = rig_count("count_only,roce.qp=0x123456");
	struct ibv_counters *pkey = rig_count("count_only,roce.pkey=0x12/0x7fff");
	struct ibv_counters *marked = rig_count("roce.ecn=3");

	wire_receive(ROCE(.bth.opcode = 0x81), 1);
	wire_receive(ROCE(.bth.dest_qp = 0x123456, .tos = 2), 2);
	wire_receive(ROCE(.bth.pkey = 0x8012, .tos = 3, .ipv6 = true), 4);
	wire_receive(FRAME(.dst_port = 7, .bth.opcode = 0x81, .tos = 3), 8);
	assert_frames(all, 1 + 2 + 4);
	assert_frames(v1, 0);
	assert_frames(opcode, 1);
	assert_frames(qp, 2);
	assert_frames(pkey, 4);
	assert_frames(marked, 4);
}

static void a_count_only_rule_binds_its_set(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *rule = rig_flow("count_only", counters);

	wire_receive(ANY_FRAME, 2);
	assert_int_equal(ibv_destroy_counters(counters), EBUSY);
	rig_destroy_flow(rule);
	wire_receive(ANY_FRAME, 1);
	assert_frames(counters, 2);
}

static void one_call_reads_many_sets(void **state)
{
	struct hwcntdv_counters_read reads[8];
	struct traffic traffic[ARRAY_SIZE(reads)];
	char rule[32];

	for (size_t i = 0; i < ARRAY_SIZE(reads); i++) {
		snprintf(rule, sizeof(rule), "count_only,udp.dst=%zu", i);
		reads[i] = (struct hwcntdv_counters_read){ rig_count(rule), traffic[i].values,
							   1 + i % 2 };
		wire_receive(FRAME(.dst_port = i), i);
	}
	for (uint32_t flags = 0; flags <= CACHED; flags++) {
		memset(traffic, 0xff, sizeof(traffic));
		assert_int_equal(
			hwcntdv_read_counters(rig.context, reads, ARRAY_SIZE(reads), flags), 0);
		for (size_t i = 0; i < ARRAY_SIZE(reads); i++) {
			assert_int_equal(traffic[i].values[INDEX_PACKETS], i);
			assert_int_equal(traffic[i].values[INDEX_BYTES],
					 i % 2 ? i * FRAME_DEFAULT_LENGTH : UINT64_MAX);
		}
	}
	assert_int_equal(hwcntdv_read_counters(rig.context, reads, 0, 0), 0);
}

int run_hwcntdv_tests(void)
{
	const struct CMUnitTest hwcntdv[] = {
		RIG_TEST(the_device_is_recognized),
		RIG_TEST(the_limits_are_the_documented_ones),
		RIG_TEST(only_the_driver_can_drop_live_frames),
		RIG_TEST(a_query_fills_the_size_it_is_given),
		RIG_TEST(roce_fields_match),
		RIG_TEST(a_count_only_rule_binds_its_set),
		RIG_TEST(one_call_reads_many_sets),
	};

	return cmocka_run_group_tests(hwcntdv, NULL, NULL);
}
