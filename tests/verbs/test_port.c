// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Port counters in a counter set. */
#include <string.h>
#include <unistd.h>

#include "rig.h"

#define UC_SEND FRAME(.dst_port = ROCE_V2_PORT, .bth.opcode = 0x24)
#define CNP FRAME(.dst_port = ROCE_V2_PORT, .bth.opcode = 0x81)

static void every_listed_counter_can_be_attached(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();
	struct hwcntdv_port_counter list[128];
	size_t count = 0;

	assert_int_equal(hwcntdv_query_port_counters(rig.context, 1, NULL, &count), 0);
	assert_in_range(count, 40, ARRAY_SIZE(list));
	assert_int_equal(hwcntdv_query_port_counters(rig.context, 1, list, &count), 0);
	for (size_t i = 0; i < count; i++) {
		assert_true(*list[i].unit && *list[i].description);
		assert_int_equal(hwcntdv_attach_port_counter(counters, 1, list[i].name, i), 0);
	}
}

static void wrong_names_and_ports_are_refused(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();
	size_t count = 0;

	assert_int_equal(hwcntdv_attach_port_counter(counters, 1, "rx", 0), ENOENT);
	assert_int_equal(hwcntdv_attach_port_counter(counters, 1, "cq_poe", 0), ENOENT);
	assert_int_equal(hwcntdv_attach_port_counter(counters, 1, "rx_pkt", rig.device.max_indexes),
			 EINVAL);
	for (uint8_t port = 0; port <= 2; port += 2) {
		assert_int_equal(hwcntdv_attach_port_counter(counters, port, "rx_pkt", 0), EINVAL);
		assert_int_equal(hwcntdv_query_port_counters(rig.context, port, NULL, &count),
				 EINVAL);
	}
}

static void port_and_flow_counters_are_read_together(void **state)
{
	struct ibv_counters *counters = rig_count("udp");
	uint64_t expected[] = { 9, 900, 3, 200, 2 }, values[ARRAY_SIZE(expected)];

	wire_receive(UC_SEND, 1);
	assert_int_equal(hwcntdv_attach_port_counter(counters, 1, "rx_uc_pkt", 2), 0);
	assert_int_equal(hwcntdv_attach_port_counter(counters, 1, "tx_bytes", 3), 0);
	assert_int_equal(hwcntdv_attach_port_counter(counters, 1, "cc_tx_cnp_pkts", 4), 0);
	wire_receive(UC_SEND, 3);
	wire_receive(ANY_FRAME, 5);
	wire_send(CNP, 2);
	assert_int_equal(ibv_read_counters(counters, values, ARRAY_SIZE(values), 0), 0);
	assert_memory_equal(values, expected, sizeof(values));
}

static void a_cached_read_follows_the_port(void **state)
{
	struct ibv_counters *counters = rig_empty_counters();

	assert_int_equal(hwcntdv_attach_port_counter(counters, 1, "rx_pkt", INDEX_PACKETS), 0);
	wire_receive(UC_SEND, 4);
	for (int ms = 0; read_traffic(counters, CACHED).values[INDEX_PACKETS] != 4; ms++) {
		assert_true(ms < DEADLINE_MS);
		usleep(1000);
	}
}

int run_port_tests(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(every_listed_counter_can_be_attached),
		RIG_TEST(wrong_names_and_ports_are_refused),
		RIG_TEST(port_and_flow_counters_are_read_together),
		RIG_TEST(a_cached_read_follows_the_port),
	};

	return cmocka_run_group_tests_name("port", tests, NULL, NULL);
}
