// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The semantics of the verbs, over whichever transport provides the device.
 *
 *   HWCNT_TEST_DEVICE  the RDMA device
 *   HWCNT_TEST_NETDEV  its interface: one end of a veth pair that is up and carries no traffic
 *   HWCNT_TEST_PEER    the other end
 *
 * An argument selects tests by a pattern.
 */
#include "rig.h"

int main(int argc, char **argv)
{
	int failed = 0;

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	wire_open();

	failed += run_object_tests();
	failed += run_counter_tests();
	failed += run_steering_tests();
	failed += run_cached_tests();
	failed += run_hwcntdv_tests();
	failed += run_port_tests();
	failed += run_receive_tests();
	failed += run_send_tests();
	failed += run_send_ex_tests();
	failed += run_checksum_tests();
	failed += run_rate_limit_tests();
	failed += run_srq_tests();
	failed += run_rss_tests();
	failed += run_domain_tests();
	failed += run_error_tests();
	failed += run_limit_tests();
	return failed != 0;
}
