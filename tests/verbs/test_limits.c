// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each limit can be reached, and passing it is refused. */
#include <stdio.h>

#include "rig.h"

#define RULE_SIZE 64

struct counted_rule {
	struct ibv_counters *counters;
	struct ibv_flow *flow;
};

static void the_highest_index_counts(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();
	uint32_t count = rig.device.max_indexes;
	uint64_t *values = test_malloc(count * sizeof(*values));

	assert_int_equal(counters_attach(counters, IBV_COUNTER_PACKETS, count, NULL), EINVAL);
	assert_int_equal(counters_attach(counters, IBV_COUNTER_PACKETS, UINT32_MAX, NULL), EINVAL);
	assert_int_equal(counters_attach(counters, IBV_COUNTER_PACKETS, count - 1, NULL), 0);
	rig_flow("all", counters);
	wire_receive(ANY_FRAME, 2);
	for (uint32_t flags = 0; flags <= CACHED; flags++) {
		assert_int_equal(ibv_read_counters(counters, values, count, flags), 0);
		for (uint32_t i = 0; i < count; i++)
			assert_int_equal(values[i], i == count - 1 ? 2 : 0);
	}
	test_free(values);
}

static void a_set_holds_max_points(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();

	for (uint32_t i = 0; i < rig.device.max_points; i++)
		assert_int_equal(counters_attach(counters, IBV_COUNTER_PACKETS, 0, NULL), 0);
	assert_int_equal(counters_attach(counters, IBV_COUNTER_PACKETS, 0, NULL), ENOSPC);
	rig_flow("all", counters);
	wire_receive(ANY_FRAME, 1);
	assert_traffic(counters, rig.device.max_points, 0);
}

static struct ibv_flow *create_source_rule(uint32_t address, uint32_t mask,
					   struct ibv_counters *counters)
{
	char text[RULE_SIZE];
	struct flow_attr attr;

	snprintf(text, sizeof(text), "ipv4.src=%u/%u", address, mask);
	attr = rule_attr(text, counters);
	return flow_attr_create(&attr, rig.qp);
}

static void destroy_rules(struct counted_rule *rules, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		assert_int_equal(ibv_destroy_flow(rules[i].flow), 0);
		if (rules[i].counters)
			assert_int_equal(ibv_destroy_counters(rules[i].counters), 0);
	}
	test_free(rules);
}

static void each_rule_can_have_its_own_mask(void **state)
{
	const uint32_t count = 5000;
	struct counted_rule *rules = test_calloc(count, sizeof(*rules));

	assert_int_equal(rig.device.max_masks, rig.device.max_rules);
	for (uint32_t i = 0; i < count; i++) {
		rules[i].flow = create_source_rule(0, i + 1, NULL);
		assert_non_null(rules[i].flow);
	}
	destroy_rules(rules, count);
}

static void check_first_and_last_count(const struct counted_rule *rules, uint32_t count)
{
	struct hwcntdv_counters_read *reads = test_calloc(count, sizeof(*reads));
	uint64_t *packets = test_malloc(count * sizeof(*packets));

	for (uint32_t i = 0; i < count; i++)
		reads[i] = (struct hwcntdv_counters_read){ rules[i].counters, &packets[i], 1 };
	wire_receive(FRAME(.src_ip = 0), 1);
	wire_receive(FRAME(.src_ip = count - 1), 1);
	assert_int_equal(hwcntdv_read_counters(rig.context, reads, count, 0), 0);
	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(packets[i], i == 0 || i == count - 1);
	test_free(packets);
	test_free(reads);
}

static void a_device_holds_max_rules_and_sets(void **state)
{
	uint32_t count = rig.device.max_rules;
	struct counted_rule *rules = test_calloc(count, sizeof(*rules));

	assert_int_equal(rig.device.max_counter_sets, count);
	for (uint32_t i = 0; i < count; i++) {
		rules[i].counters = traffic_counters_create(rig.context);
		assert_non_null(rules[i].counters);
		rules[i].flow = create_source_rule(i, UINT32_MAX, rules[i].counters);
		assert_non_null(rules[i].flow);
	}
	assert_fails_with(counters_create(rig.context), ENOSPC);
	assert_fails_with(create_source_rule(count, UINT32_MAX, NULL), ENOSPC);
	check_first_and_last_count(rules, count);
	destroy_rules(rules, count);
	assert_int_equal(rule_error("all"), 0);
}

static bool is_embedded(void)
{
	struct ibv_context *context = open_test_device();
	struct hwcntdv_device_attr attr = {};

	hwcntdv_query_device(context, &attr, sizeof(attr));
	ibv_close_device(context);
	return attr.caps & HWCNTDV_CAP_EMBEDDED;
}

int run_limit_tests(void)
{
	const struct CMUnitTest limits[] = {
		RIG_TEST(the_highest_index_counts),
		RIG_TEST(a_set_holds_max_points),
		RIG_TEST(each_rule_can_have_its_own_mask),
	};
	/* Both transports run one firmware, and an emulated machine needs minutes to fill it. */
	const struct CMUnitTest capacity[] = {
		RIG_TEST(a_device_holds_max_rules_and_sets),
	};
	int failed = cmocka_run_group_tests(limits, NULL, NULL);

	if (is_embedded())
		failed += cmocka_run_group_tests(capacity, NULL, NULL);
	return failed;
}
