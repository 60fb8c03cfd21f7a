// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a wrong argument gets. */
#include <string.h>

#include "rig.h"

#define UNKNOWN 0x77

static void check_rules(const char *const *rules, int expected)
{
	for (; *rules; rules++) {
		int error = rule_error(*rules);

		if (error != expected)
			fail_msg("'%s': %s, not %s", *rules, strerror(error), strerror(expected));
	}
}

#define assert_rules(expected, ...) \
	check_rules((const char *const[]){ __VA_ARGS__, NULL }, expected)

static int spec_error(uint32_t type, uint16_t size)
{
	struct ibv_flow_spec spec;
	struct flow_attr attr;

	memset(&spec, 0, sizeof(spec));
	spec.hdr.type = type;
	spec.hdr.size = size;
	flow_attr_init(&attr);
	assert_true(flow_attr_add(&attr, &spec, sizeof(spec)));
	return creation_error(&attr);
}

static int attr_error(struct ibv_flow_attr header)
{
	struct flow_attr attr = { .attr = header };

	return creation_error(&attr);
}

#define ATTR_ERROR(...) attr_error((struct ibv_flow_attr){ __VA_ARGS__ })

static void the_attribute_is_checked_but_for_its_size(void **state)
{
	assert_int_equal(ATTR_ERROR(.port = 1, .size = 0), 0);
	assert_int_equal(ATTR_ERROR(.port = 1, .size = UINT16_MAX), 0);
	assert_int_equal(ATTR_ERROR(.port = 0), EINVAL);
	assert_int_equal(ATTR_ERROR(.port = 2), EINVAL);
	assert_int_equal(ATTR_ERROR(.port = 1, .type = UNKNOWN), EINVAL);
	assert_int_equal(ATTR_ERROR(.port = 1, .flags = 1 << 0), EINVAL);
	assert_int_equal(ATTR_ERROR(.port = 1, .flags = 1 << 3), EINVAL);
	assert_int_equal(ATTR_ERROR(.port = 1, .comp_mask = 1), EOPNOTSUPP);
}

static void spec_types_and_sizes_are_checked(void **state)
{
	const uint16_t size = sizeof(struct ibv_flow_spec_eth);

	assert_int_equal(spec_error(IBV_FLOW_SPEC_ETH, size), 0);
	assert_int_equal(spec_error(IBV_FLOW_SPEC_ETH, 0), EINVAL);
	assert_int_equal(spec_error(IBV_FLOW_SPEC_ETH, size - 4), EINVAL);
	assert_int_equal(spec_error(IBV_FLOW_SPEC_ETH, size + 4), EINVAL);
	assert_int_equal(spec_error(UNKNOWN, size), EINVAL);
	assert_int_equal(
		spec_error(IBV_FLOW_SPEC_ACTION_HANDLE, sizeof(struct ibv_flow_spec_action_handle)),
		EOPNOTSUPP);
}

static void priorities_have_limits(void **state)
{
	assert_rules(0, "prio=15", "egress,prio=15", "count_only,prio=1");
	assert_rules(EINVAL, "prio=16", "prio=256", "egress,prio=16", "count_only,prio=2",
		     "count_only,egress,prio=1");
}

static void a_rule_has_at_most_ten_specs(void **state)
{
	const char *ten = "eth,mpls,ipv4,udp,vxlan,inner.eth,inner.ipv4,inner.udp,inner.roce,tag";
	struct flow_attr attr = rule_attr(ten, NULL);

	assert_int_equal(creation_error(&attr), 0);
	assert_true(flow_attr_add_count(&attr, rig_counters()));
	assert_int_equal(creation_error(&attr), EINVAL);
}

static void narrow_fields_have_ranges(void **state)
{
	assert_rules(0, "ipv6.label=0xfffff", "vxlan.vni=0xffffff", "roce.qp=0xffffff",
		     "roce.ecn=3");
	assert_rules(EINVAL, "ipv6.label=0x100000", "ipv6.label=0/0x100000", "vxlan.vni=0x1000000",
		     "vxlan.vni=0/0x1000000", "roce.qp=0x1000000", "roce.ecn=4");
}

static void tunnels_and_actions_cannot_be_inner(void **state)
{
	assert_rules(EINVAL, "inner.vxlan", "inner.gre", "inner.tag", "inner.drop");
}

static void specs_must_not_contradict(void **state)
{
	assert_rules(0, "eth.type=0x0800,ipv4", "ipv4_ext.proto=6,tcp", "ipv4,inner.ipv6");
	assert_rules(EINVAL, "ipv4,ipv6", "tcp,udp", "eth.type=0x0806,ipv4",
		     "ipv4_ext.proto=17,tcp", "udp.dst=1,udp,udp.dst=2", "inner.ipv4,inner.ipv6");
}

static void only_the_first_mpls_label_can_be_matched(void **state)
{
	assert_rules(EOPNOTSUPP, "mpls,mpls");
}

static void types_flags_and_actions_must_agree(void **state)
{
	assert_rules(EINVAL, "dont_trap,drop", "all_default,drop", "mc_default,drop",
		     "sniffer,drop", "count_only,drop", "all_default,dont_trap",
		     "mc_default,dont_trap", "all_default,egress", "mc_default,egress",
		     "count_only,sniffer", "count_only,all_default");
}

static void a_rule_counts_into_one_set(void **state)
{
	struct flow_attr twice = rule_attr("all", rig_counters());
	struct flow_attr null = rule_attr("all", NULL);

	assert_true(flow_attr_add_count(&twice, rig_counters()));
	assert_int_equal(creation_error(&twice), EINVAL);
	assert_true(flow_attr_add_count(&null, NULL));
	assert_int_equal(creation_error(&null), EINVAL);
}

static void another_contexts_set_is_refused(void **state)
{
	struct ibv_context *other = open_test_device();
	struct ibv_counters *foreign = traffic_counters_create(other);
	struct flow_attr attr = rule_attr("all", foreign);
	uint64_t value;
	struct hwcntdv_counters_read read = { foreign, &value, 1 };

	/* The foreign set's handle may well exist in this context too. */
	rig_counters();
	assert_non_null(foreign);
	assert_int_equal(creation_error(&attr), EINVAL);
	assert_int_equal(counters_attach(foreign, IBV_COUNTER_PACKETS, 0, rig_flow("all", NULL)),
			 EINVAL);
	assert_int_equal(hwcntdv_read_counters(rig.context, &read, 1, 0), EINVAL);

	assert_int_equal(ibv_destroy_counters(foreign), 0);
	assert_int_equal(ibv_close_device(other), 0);
}

static void counter_verbs_check_their_arguments(void **state)
{
	struct ibv_counter_attach_attr attach = { .comp_mask = 1 };
	struct ibv_counters_init_attr init = { .comp_mask = 1 };
	struct ibv_counters *counters = rig_counters();
	uint64_t value;
	struct hwcntdv_counters_read read = { counters, &value, 1 };

	assert_fails_with(ibv_create_counters(rig.context, &init), EOPNOTSUPP);
	assert_int_equal(ibv_attach_counters_point_flow(counters, &attach, NULL), EOPNOTSUPP);
	assert_int_equal(counters_attach(counters, UNKNOWN, 0, NULL), EOPNOTSUPP);
	assert_int_equal(ibv_read_counters(counters, &value, 1, CACHED << 1), EINVAL);
	assert_int_equal(hwcntdv_read_counters(rig.context, &read, 1, CACHED << 1), EINVAL);
}

int run_error_tests(void)
{
	const struct CMUnitTest errors[] = {
		RIG_TEST(the_attribute_is_checked_but_for_its_size),
		RIG_TEST(spec_types_and_sizes_are_checked),
		RIG_TEST(priorities_have_limits),
		RIG_TEST(a_rule_has_at_most_ten_specs),
		RIG_TEST(narrow_fields_have_ranges),
		RIG_TEST(tunnels_and_actions_cannot_be_inner),
		RIG_TEST(specs_must_not_contradict),
		RIG_TEST(only_the_first_mpls_label_can_be_matched),
		RIG_TEST(types_flags_and_actions_must_agree),
		RIG_TEST(a_rule_counts_into_one_set),
		RIG_TEST(another_contexts_set_is_refused),
		RIG_TEST(counter_verbs_check_their_arguments),
	};

	return cmocka_run_group_tests(errors, NULL, NULL);
}
