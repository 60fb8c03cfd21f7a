// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The counter verbs, as their man pages describe them. */
#include <string.h>

#include "rig.h"

#define LENGTH ((uint64_t)FRAME_DEFAULT_LENGTH)
#define UNTOUCHED UINT64_MAX

/* Reads @ncounters values both ways, and compares the start of the buffer with the rest. */
#define assert_values(counters, ncounters, ...)                                                 \
	do {                                                                                    \
		const uint64_t expected[] = { __VA_ARGS__ };                                    \
                                                                                                \
		for (uint32_t flags = 0; flags <= CACHED; flags++) {                            \
			uint64_t values[ARRAY_SIZE(expected)];                                  \
                                                                                                \
			memset(values, 0xff, sizeof(values));                                   \
			assert_int_equal(ibv_read_counters(counters, values, ncounters, flags), \
					 0);                                                    \
			assert_memory_equal(values, expected, sizeof(expected));                \
		}                                                                               \
	} while (0)

static void attach(struct ibv_counters *counters, enum ibv_counter_description description,
		   uint32_t index, struct ibv_flow *flow)
{
	assert_int_equal(counters_attach(counters, description, index, flow), 0);
}

static void read_before_the_first_flow_gives_zeros(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_counters *empty = rig_empty_counters();

	wire_receive(ANY_FRAME, 1);
	assert_values(counters, 2, 0, 0);
	assert_values(empty, 2, 0, 0);
}

static void earlier_frames_are_not_counted(void **state)
{
	struct ibv_counters *counters;

	wire_receive(ANY_FRAME, 3);
	counters = rig_count("all");
	wire_receive(ANY_FRAME, 1);
	assert_frames(counters, 1);
}

static void totals_outlive_the_last_flow(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *flow = rig_flow("all", counters);

	wire_receive(ANY_FRAME, 3);
	rig_destroy_flow(flow);
	wire_receive(ANY_FRAME, 5);
	assert_values(counters, 2, 3, 3 * LENGTH);

	rig_flow("all", counters);
	wire_receive(ANY_FRAME, 1);
	assert_frames(counters, 4);
}

static void any_buffer_length_is_filled(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();

	attach(counters, IBV_COUNTER_PACKETS, 0, NULL);
	attach(counters, IBV_COUNTER_BYTES, 2, NULL);
	rig_flow("all", counters);
	wire_receive(ANY_FRAME, 2);

	assert_values(counters, 0, UNTOUCHED);
	assert_values(counters, 1, 2, UNTOUCHED, UNTOUCHED);
	assert_values(counters, 3, 2, 0, 2 * LENGTH, UNTOUCHED);
	assert_values(counters, 5, 2, 0, 2 * LENGTH, 0, 0, UNTOUCHED);
}

static void attach_to_a_live_flow_counts_from_then_on(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *flow = rig_flow("all", counters);

	wire_receive(ANY_FRAME, 3);
	attach(counters, IBV_COUNTER_PACKETS, 2, flow);
	wire_receive(ANY_FRAME, 2);
	assert_values(counters, 3, 5, 5 * LENGTH, 2);
}

static void attach_to_a_flow_without_count_binds_the_set(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();
	struct ibv_flow *flow = rig_flow("all", NULL);

	wire_receive(ANY_FRAME, 3);
	attach(counters, IBV_COUNTER_BYTES, 0, flow);
	wire_receive(ANY_FRAME, 2);
	assert_int_equal(ibv_destroy_counters(counters), EBUSY);
	assert_int_equal(counters_attach(counters, IBV_COUNTER_PACKETS, 1, NULL), EBUSY);

	rig_destroy_flow(flow);
	assert_values(counters, 1, 2 * LENGTH);
}

static void a_point_on_one_flow_ignores_the_others(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *udp = rig_flow("udp", counters);

	rig_flow("tcp", counters);
	attach(counters, IBV_COUNTER_PACKETS, 2, udp);
	wire_receive(FRAME(.tcp = false), 2);
	wire_receive(FRAME(.tcp = true), 3);
	assert_values(counters, 3, 5, 5 * LENGTH, 2);
}

static void a_bound_set_is_busy(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *flows[] = { rig_flow("udp", counters), rig_flow("tcp", counters) };

	for (size_t i = 0; i < ARRAY_SIZE(flows); i++) {
		assert_int_equal(counters_attach(counters, IBV_COUNTER_PACKETS, 2, NULL), EBUSY);
		assert_int_equal(ibv_destroy_counters(counters), EBUSY);
		rig_destroy_flow(flows[i]);
	}
	attach(counters, IBV_COUNTER_PACKETS, 2, NULL);
}

static void a_point_added_between_flows_starts_at_zero(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *flow = rig_flow("all", counters);

	wire_receive(ANY_FRAME, 3);
	rig_destroy_flow(flow);
	attach(counters, IBV_COUNTER_PACKETS, 2, NULL);
	rig_flow("all", counters);
	wire_receive(ANY_FRAME, 1);
	assert_values(counters, 3, 4, 4 * LENGTH, 1);
}

static void points_on_one_index_add_up(void **state)
{
	struct ibv_counters *counters = rig_counters();

	attach(counters, IBV_COUNTER_PACKETS, INDEX_PACKETS, NULL);
	attach(counters, IBV_COUNTER_PACKETS, INDEX_BYTES, NULL);
	rig_flow("all", counters);
	wire_receive(ANY_FRAME, 3);
	assert_values(counters, 2, 6, 3 * LENGTH + 3);
}

static void flows_on_one_set_add_up(void **state)
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *udp = rig_flow("udp", counters);

	rig_flow("ipv4", counters);
	wire_receive(FRAME(.tcp = false), 2);
	wire_receive(FRAME(.tcp = true), 3);
	assert_frames(counters, 7);

	rig_destroy_flow(udp);
	wire_receive(FRAME(.tcp = false), 1);
	assert_frames(counters, 8);
}

static void a_set_without_points_can_be_bound(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();

	rig_flow("all", counters);
	wire_receive(ANY_FRAME, 1);
	assert_values(counters, 2, 0, 0);
	assert_int_equal(ibv_destroy_counters(counters), EBUSY);
}

static void a_plain_read_is_exact(void **state)
{
	struct ibv_counters *counters = rig_count("all");

	for (unsigned int sent = 1; sent <= 100; sent++) {
		wire_receive(ANY_FRAME, 1);
		assert_frames(counters, sent);
	}
}

static void bytes_span_the_frame_and_its_tag(void **state)
{
	static const struct frame_desc frames[] = {
		{ .length = 60 },
		{ .length = FRAME_MAX_LENGTH },
		{ .length = 201, .vlan_tag = 5 },
	};
	struct ibv_counters *received = rig_count("all");
	struct ibv_counters *sent = rig_count("egress");
	uint64_t bytes = 0;

	for (size_t i = 0; i < ARRAY_SIZE(frames); i++) {
		wire_receive(&frames[i], 1);
		wire_send(&frames[i], 1);
		bytes += frames[i].length;
		assert_traffic(received, i + 1, bytes);
		assert_traffic(sent, i + 1, bytes);
	}
}

int run_counter_tests(void)
{
	const struct CMUnitTest counters[] = {
		RIG_TEST(read_before_the_first_flow_gives_zeros),
		RIG_TEST(earlier_frames_are_not_counted),
		RIG_TEST(totals_outlive_the_last_flow),
		RIG_TEST(any_buffer_length_is_filled),
		RIG_TEST(attach_to_a_live_flow_counts_from_then_on),
		RIG_TEST(attach_to_a_flow_without_count_binds_the_set),
		RIG_TEST(a_point_on_one_flow_ignores_the_others),
		RIG_TEST(a_bound_set_is_busy),
		RIG_TEST(a_point_added_between_flows_starts_at_zero),
		RIG_TEST(points_on_one_index_add_up),
		RIG_TEST(flows_on_one_set_add_up),
		RIG_TEST(a_set_without_points_can_be_bound),
		RIG_TEST(a_plain_read_is_exact),
		RIG_TEST(bytes_span_the_frame_and_its_tag),
	};

	return cmocka_run_group_tests(counters, NULL, NULL);
}
