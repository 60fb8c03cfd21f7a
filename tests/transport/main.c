// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: test_transport DEVICE [PATTERN]
 *
 * The rules of the RC, UC and UD transports, for any RoCE device whose GID 1 is an IPv4 address.
 */
#include <stdio.h>

#include "pair.h"

int main(int argc, char **argv)
{
	int failed = 0;

	if (argc < 2) {
		fprintf(stderr, "Usage: %s DEVICE [PATTERN]\n", argv[0]);
		return 2;
	}
	device_name = argv[1];
	if (argc > 2)
		cmocka_set_test_filter(argv[2]);

	failed += run_data_tests();
	failed += run_datagram_tests();
	failed += run_queue_tests();
	failed += run_extended_tests();
	failed += run_event_tests();
	failed += run_state_tests();
	failed += run_error_tests();
	return failed != 0;
}
