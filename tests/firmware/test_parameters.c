// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A test for each congestion parameter. Its expected value is worked out by hand, and differs from
 * what the default would give. Alpha starts as 1/2, so a cut takes a quarter of the rate.
 */
#include "paced.h"

#define assert_mbps(expected) assert_int_equal(paced_slot().rate_kbps, (u64)((expected)*1000))

/* Takes a QP at 1000 Mb/s through its first cut, to 750 by default. */
static void cut_once(void)
{
	SET(rp_rate_to_set_on_first_cnp, 1000);
	paced_congest();
	virtual_sleep_us(4);
}

static void cut_again(void)
{
	paced_congest();
	virtual_sleep_us(4);
}

static void test_rp_rate_to_set_on_first_cnp(void **state)
{
	SET(rp_rate_to_set_on_first_cnp, 1234);
	paced_congest();
	assert_mbps(1234);
}

static void test_first_rate_0_is_the_link(void **state)
{
	hwcnt_fw_set_speed(bare.fw, 25000);
	paced_congest();
	assert_mbps(25000);
}

static void test_rp_initial_alpha_value(void **state)
{
	SET(rp_initial_alpha_value, 256);
	cut_once();
	assert_mbps(875);
}

static void test_rp_gd(void **state)
{
	SET(rp_gd, 10);
	cut_once();
	assert_mbps(500);
}

static void test_rp_min_dec_fac(void **state)
{
	SET(rp_min_dec_fac, 90);
	cut_once();
	assert_mbps(900);
}

static void test_rp_min_rate(void **state)
{
	SET(rp_min_rate, 300);
	for (int i = 0; i < 100; i++)
		cut_once();
	assert_mbps(300);
}

static void test_rp_rate_reduce_monitor_period(void **state)
{
	SET(rp_rate_reduce_monitor_period, 100);
	for (int i = 0; i < 24; i++)
		cut_once();
	assert_mbps(1000);
	cut_once();
	assert_mbps(750);
}

static void test_rp_dce_tcp_g(void **state)
{
	SET(rp_dce_tcp_g, 768);
	cut_once();
	virtual_sleep_us(131071);
	assert_int_equal(paced_slot().alpha, 512 * 3 / 4 + 256);
	virtual_sleep_us(2 * 131071ull);
	assert_int_equal(paced_slot().alpha, 640 * 9 / 16);
}

static void test_rp_dce_tcp_rtt(void **state)
{
	SET(rp_dce_tcp_g, 512);
	SET(rp_dce_tcp_rtt, 50);
	paced_congest();
	virtual_sleep_us(49);
	assert_int_equal(paced_slot().alpha, 512);
	virtual_sleep_us(101);
	assert_int_equal(paced_slot().alpha, 768 / 4);
}

static void test_rp_time_reset(void **state)
{
	SET(rp_time_reset, 70);
	cut_once();
	virtual_sleep_us(69);
	assert_mbps(750);
	virtual_sleep_us(1);
	assert_mbps(875);
}

static void test_rp_byte_reset(void **state)
{
	struct hwcnt_held held;

	SET(rp_byte_reset, 3200 / 64);
	cut_once();
	for (int i = 0; i < 4; i++) {
		assert_mbps(750);
		virtual_sleep_us(20);
		assert_false(paced_send(DATAGRAM(QP), &held));
	}
	assert_mbps(875);
}

static void test_rp_threshold(void **state)
{
	SET(rp_time_reset, 100);
	SET(rp_threshold, 3);
	cut_once();
	virtual_sleep_us(300);
	assert_mbps(968.75);
	virtual_sleep_us(100);
	assert_mbps((968.75 + 1005) / 2);
}

static void test_rp_ai_rate(void **state)
{
	SET(rp_time_reset, 100);
	SET(rp_ai_rate, 125);
	cut_once();
	virtual_sleep_us(200);
	assert_mbps((875 + 1125) / 2.0);
}

static void test_rp_hai_rate(void **state)
{
	SET(rp_time_reset, 100);
	SET(rp_hai_rate, 995);
	cut_once();
	virtual_sleep_us(300);
	assert_mbps(((875 + 1005) / 2.0 + 2000) / 2);
}

static void test_rp_max_rate(void **state)
{
	SET(rp_time_reset, 100);
	SET(rp_max_rate, 900);
	cut_once();
	virtual_sleep_us(100);
	assert_int_equal(STATISTIC(rp_cur_flows), 1);
	virtual_sleep_us(100);
	assert_int_equal(STATISTIC(rp_cur_flows), 0);
}

/* Two cuts in a row, and then half the way back to the target. */
static void test_rp_clamp_tgt_rate(void **state)
{
	SET(rp_time_reset, 100);
	SET(rp_clamp_tgt_rate, 1);
	cut_once();
	cut_again();
	virtual_sleep_us(100);
	assert_mbps((562.5 + 750) / 2);
}

static void test_cuts_in_a_row_keep_the_target(void **state)
{
	SET(rp_time_reset, 100);
	cut_once();
	cut_again();
	virtual_sleep_us(100);
	assert_mbps((562.5 + 1000) / 2);
}

static void cut_after_an_increase(double target)
{
	SET(rp_time_reset, 100);
	cut_once();
	virtual_sleep_us(100);
	cut_again();
	virtual_sleep_us(100);
	assert_mbps((875 * 0.75 + target) / 2);
}

static void test_rp_clamp_tgt_rate_ati(void **state)
{
	SET(rp_clamp_tgt_rate_ati, 0);
	cut_after_an_increase(1000);
}

static void test_an_increase_arms_the_clamp(void **state)
{
	cut_after_an_increase(875);
}

static void test_rp_enable(void **state)
{
	SET(rp_enable, 1 << 3);
	assert_int_equal(paced_play(DATAGRAM(QP, .tos = 2 << 5), HWCNT_TX).ecn_header, 0);
	assert_int_equal(paced_play(DATAGRAM(QP, .tos = 3 << 5), HWCNT_TX).ecn_header, 14);
	assert_int_equal(
		paced_play(DATAGRAM(QP, .tos = 3 << 5, .vlan_tag = 7), HWCNT_TX).ecn_header, 0);
	assert_int_equal(paced_play(DATAGRAM(QP, .vlan_tag = 3 << 13 | 7), HWCNT_TX).ecn_header,
			 18);
}

static void test_np_enable(void **state)
{
	SET(np_enable, 1 << 3);
	assert_int_equal(paced_play(DATAGRAM(QP, .tos = 2 << 5 | CE), HWCNT_RX).cnp_size, 0);
	assert_int_equal(paced_play(DATAGRAM(QP, .tos = 3 << 5 | 2), HWCNT_RX).cnp_size, 0);
	assert_int_equal(paced_play(DATAGRAM(QP, .tos = 3 << 5 | CE), HWCNT_RX).cnp_size, 74);
}

static void test_np_min_time_between_cnps(void **state)
{
	SET(np_min_time_between_cnps, 50);
	assert_true(paced_cnp_for(QP).cnp_size);
	virtual_sleep_us(49);
	assert_false(paced_cnp_for(QP).cnp_size);
	assert_true(paced_cnp_for(QP + 1).cnp_size);
	virtual_sleep_us(1);
	assert_true(paced_cnp_for(QP).cnp_size);
}

static void test_np_cnp_dscp(void **state)
{
	SET(np_cnp_dscp, 13);
	assert_int_equal(paced_cnp_for(QP).cnp[15], 13 << 2 | 2);
}

static void assert_cnp_priority(u8 priority)
{
	struct hwcnt_treatment answer =
		paced_play(DATAGRAM(QP, .tos = CE, .vlan_tag = 3 << 13 | 0x107), HWCNT_RX);

	assert_int_equal(answer.cnp[14], priority << 5 | 1);
	assert_int_equal(answer.cnp_priority, priority);
}

static void test_np_cnp_prio(void **state)
{
	SET(np_cnp_prio_mode, 1);
	SET(np_cnp_prio, 5);
	assert_cnp_priority(5);
}

static void test_np_cnp_prio_mode(void **state)
{
	SET(np_cnp_prio_mode, 1);
	assert_cnp_priority(3);
}

/* A parameter with no test does not compile. */
#define TEST_OF(name, ...) PACED_TEST(test_##name),

int main(void)
{
	const struct CMUnitTest tests[] = { PACED_TEST(test_first_rate_0_is_the_link),
					    PACED_TEST(test_cuts_in_a_row_keep_the_target),
					    PACED_TEST(test_an_increase_arms_the_clamp),
					    HWCNT_CC_PARAMETERS(TEST_OF) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
