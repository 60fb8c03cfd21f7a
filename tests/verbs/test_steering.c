// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Which rules count a frame, and whether it goes on. */
#include "rig.h"

static bool can_drop(void)
{
	return rig.device.caps & HWCNTDV_CAP_DROP;
}

static void unmasked_fields_match_anything(void **state)
{
	struct ibv_counters *port = rig_count("udp.dst=7");
	struct ibv_counters *ipv4 = rig_count("eth.type=0x0800");
	struct ibv_counters *vlan = rig_count("eth.vlan=5/0xfff");
	struct ibv_counters *range = rig_count("udp.dst=0x0fff/0xff00");

	wire_receive(FRAME(.dst_port = 7), 1);
	wire_receive(FRAME(.dst_port = 7, .ipv6 = true), 2);
	wire_receive(FRAME(.dst_port = 0x0f01, .vlan_tag = 0x6005), 4);
	wire_receive(FRAME(.dst_port = 7, .tcp = true, .vlan_tag = 6), 8);
	assert_frames(port, 1 + 2);
	assert_frames(ipv4, 1 + 4 + 8);
	assert_frames(vlan, 4);
	assert_frames(range, 4);
}

static void the_lower_priority_number_wins(void **state)
{
	struct ibv_counters *last = rig_count("trap,prio=15");
	struct ibv_counters *first = rig_count("trap,prio=0,udp.dst=7");
	struct ibv_counters *second = rig_count("trap,prio=1,udp");

	wire_receive(FRAME(.dst_port = 7), 1);
	wire_receive(FRAME(.dst_port = 8), 2);
	wire_receive(FRAME(.tcp = true), 4);
	assert_frames(first, 1);
	assert_frames(second, 2);
	assert_frames(last, 4);
}

static void dont_trap_rules_count_until_a_rule_traps(void **state)
{
	struct ibv_counters *trap = rig_count("trap,prio=1,udp");
	struct ibv_counters *before = rig_count("prio=0");
	struct ibv_counters *beside = rig_count("prio=1");
	struct ibv_counters *twin = rig_count("prio=1");
	struct ibv_counters *after = rig_count("prio=2");

	wire_receive(FRAME(.tcp = false), 1);
	wire_receive(FRAME(.tcp = true), 2);
	assert_frames(before, 3);
	assert_frames(beside, 3);
	assert_frames(twin, 3);
	assert_frames(trap, 1);
	assert_frames(after, 2);
}

static void the_oldest_trapping_rule_wins(void **state)
{
	/* Neighbours differ in their masks, but for one pair. */
	static const char *const rules[] = { "trap,ipv4", "trap,udp.dst=7", "trap,udp.dst=7",
					     "trap,ipv4", "trap" };
	struct ibv_counters *counters[ARRAY_SIZE(rules)];
	struct ibv_flow *flows[ARRAY_SIZE(rules)];

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		counters[i] = rig_counters();
		flows[i] = rig_flow(rules[i], counters[i]);
	}
	for (size_t oldest = 0; oldest < ARRAY_SIZE(rules); oldest++) {
		wire_receive(FRAME(.dst_port = 7), 1);
		for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
			assert_frames(counters[i], i <= oldest);
		rig_destroy_flow(flows[oldest]);
	}
}

static void default_rules_count_what_no_rule_trapped(void **state)
{
	struct ibv_counters *all = rig_count("all_default");
	struct ibv_counters *multicast = rig_count("mc_default");

	rig_count("trap,prio=15,tcp");
	rig_count("udp");
	wire_receive(FRAME(.multicast = false), 1);
	wire_receive(FRAME(.multicast = true), 2);
	wire_receive(FRAME(.tcp = true), 4);
	wire_receive(FRAME(.tcp = true, .multicast = true), 8);
	wire_send(FRAME(.multicast = true), 16);
	assert_frames(all, 1 + 2);
	assert_frames(multicast, 2);
}

static void a_sniffer_sees_both_directions_and_trapped_frames(void **state)
{
	struct ibv_counters *sniffer = rig_count("sniffer");

	rig_count("trap,tcp");
	rig_count("trap,tcp,egress");
	wire_receive(FRAME(.tcp = false), 1);
	wire_receive(FRAME(.tcp = true), 2);
	wire_send(FRAME(.tcp = false), 4);
	wire_send(FRAME(.tcp = true), 8);
	assert_frames(sniffer, 15);
}

static void default_and_sniffer_rules_ignore_match_specs(void **state)
{
	struct ibv_counters *all = rig_count("all_default,tcp.dst=9");
	struct ibv_counters *multicast = rig_count("mc_default,tcp.dst=9");
	struct ibv_counters *sniffer = rig_count("sniffer,tcp.dst=9");

	wire_receive(FRAME(.multicast = true), 2);
	assert_frames(all, 2);
	assert_frames(multicast, 2);
	assert_frames(sniffer, 2);
}

static void each_direction_has_its_own_rules(void **state)
{
	struct ibv_counters *received = rig_count("trap,prio=2");
	struct ibv_counters *sent_udp = rig_count("egress,trap,prio=0,udp");
	struct ibv_counters *sent_rest = rig_count("egress,prio=1");

	wire_receive(FRAME(.tcp = false), 1);
	wire_send(FRAME(.tcp = false), 2);
	wire_send(FRAME(.tcp = true), 4);
	assert_frames(received, 1);
	assert_frames(sent_udp, 2);
	assert_frames(sent_rest, 4);
}

static void a_trapping_rule_takes_frames_only_in_rtr_and_rts(void **state)
{
	static const enum ibv_qp_state states[] = { IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS,
						    IBV_QPS_ERR, IBV_QPS_RESET };
	struct ibv_counters *counters = rig_count("trap,udp");

	assert_int_equal(wire_receive(ANY_FRAME, 1), 1);
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		bool taken = can_drop() && (states[i] == IBV_QPS_RTR || states[i] == IBV_QPS_RTS);

		assert_int_equal(raw_qp_move(rig.qp, states[i]), 0);
		assert_int_equal(wire_receive(ANY_FRAME, 1), !taken);
		assert_int_equal(wire_receive(FRAME(.tcp = true), 1), 1);
		assert_frames(counters, i + 2);
	}
}

static void a_rule_made_in_rtr_takes_frames_until_it_is_destroyed(void **state)
{
	struct ibv_flow *flow;

	assert_int_equal(raw_qp_move(rig.qp, IBV_QPS_INIT), 0);
	assert_int_equal(raw_qp_move(rig.qp, IBV_QPS_RTR), 0);
	flow = rig_flow("trap", NULL);
	assert_int_equal(wire_receive(ANY_FRAME, 1), !can_drop());
	rig_destroy_flow(flow);
	assert_int_equal(wire_receive(ANY_FRAME, 1), 1);
}

static void no_other_rule_takes_frames_in_rtr(void **state)
{
	static const char *const rules[] = { "dont_trap", "all_default", "mc_default", "sniffer",
					     "egress,trap" };

	assert_int_equal(raw_qp_move(rig.qp, IBV_QPS_INIT), 0);
	assert_int_equal(raw_qp_move(rig.qp, IBV_QPS_RTR), 0);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		rig_count(rules[i]);
		assert_int_equal(wire_receive(FRAME(.multicast = true), 1), 1);
		assert_int_equal(wire_send(FRAME(.multicast = true), 1), 1);
	}
}

static void check_drop(const char *rule,
		       unsigned int (*cross)(const struct frame_desc *, unsigned int))
{
	struct ibv_counters *counters = rig_counters();
	struct ibv_flow *flow;

	if (!can_drop()) {
		assert_int_equal(rule_error(rule), EOPNOTSUPP);
		return;
	}
	flow = rig_flow(rule, counters);
	assert_int_equal(cross(FRAME(.dst_port = 7), 3), 0);
	assert_int_equal(cross(FRAME(.dst_port = 8), 2), 2);
	rig_destroy_flow(flow);
	assert_int_equal(cross(FRAME(.dst_port = 7), 1), 1);
	assert_frames(counters, 3);
}

static void drop_keeps_frames_from_the_host_or_is_refused(void **state)
{
	check_drop("udp.dst=7,drop", wire_receive);
}

static void drop_keeps_frames_from_the_wire_or_is_refused(void **state)
{
	check_drop("egress,udp.dst=7,drop", wire_send);
}

static void no_rule_hides_frames_from_a_count_only_rule(void **state)
{
	struct ibv_counters *counters[3];

	rig_count(can_drop() ? "drop" : "trap");
	rig_count(can_drop() ? "egress,drop" : "egress,trap");
	counters[0] = rig_count("count_only,prio=0");
	counters[1] = rig_count("count_only,prio=1");
	counters[2] = rig_count("count_only,egress");
	wire_receive(ANY_FRAME, 2);
	wire_send(ANY_FRAME, 3);
	assert_frames(counters[0], 2);
	assert_frames(counters[1], 2);
	assert_frames(counters[2], 3);
}

static void a_count_only_rule_hides_nothing(void **state)
{
	struct ibv_counters *older = rig_count("count_only");
	struct ibv_counters *newer = rig_count("count_only");
	struct ibv_counters *normal = rig_count("all");
	struct ibv_counters *rest = rig_count("all_default");

	assert_int_equal(wire_receive(ANY_FRAME, 2), 2);
	assert_frames(older, 2);
	assert_frames(newer, 2);
	assert_frames(normal, 2);
	assert_frames(rest, 2);
}

int run_steering_tests(void)
{
	const struct CMUnitTest steering[] = {
		RIG_TEST(unmasked_fields_match_anything),
		RIG_TEST(the_lower_priority_number_wins),
		RIG_TEST(dont_trap_rules_count_until_a_rule_traps),
		RIG_TEST(the_oldest_trapping_rule_wins),
		RIG_TEST(default_rules_count_what_no_rule_trapped),
		RIG_TEST(a_sniffer_sees_both_directions_and_trapped_frames),
		RIG_TEST(default_and_sniffer_rules_ignore_match_specs),
		RIG_TEST(each_direction_has_its_own_rules),
		RIG_TEST(a_trapping_rule_takes_frames_only_in_rtr_and_rts),
		RIG_TEST(a_rule_made_in_rtr_takes_frames_until_it_is_destroyed),
		RIG_TEST(no_other_rule_takes_frames_in_rtr),
		RIG_TEST(drop_keeps_frames_from_the_host_or_is_refused),
		RIG_TEST(drop_keeps_frames_from_the_wire_or_is_refused),
		RIG_TEST(no_rule_hides_frames_from_a_count_only_rule),
		RIG_TEST(a_count_only_rule_hides_nothing),
	};

	return cmocka_run_group_tests(steering, NULL, NULL);
}
