// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a probe holds, how it is counted, and when it is sent. */
#include <arpa/inet.h>
#include <string.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <infiniband/verbs.h>

#include "prober/drivers.h"
#include "prober/schedule.h"
#include "prober/tally.h"
#include "random.h"
#include "util/nanoseconds.h"

static void a_changed_probe_is_refused(void **state)
{
	const struct packet sent = { 7, { 70000, 3, 127 }, PROBE_LARGE, 99, 4096, 64 };
	struct cmac_aes128_ctx key, other_key;
	uint8_t bytes[PACKET_SIZE];
	struct packet read;

	cmac_aes128_set_key(&key, (uint8_t[16]){ 1 });
	cmac_aes128_set_key(&other_key, (uint8_t[16]){ 2 });
	packet_write(&key, &sent, bytes);
	assert_true(packet_read(&key, bytes, 4096, &read));
	assert_true(read.round == 7 && read.kind == PROBE_LARGE && read.sequence == 99);
	assert_true(read.flow.from == 70000 && read.flow.to == 3 && read.flow.source == 127);
	assert_int_equal(read.ttl, 64);

	assert_false(packet_read(&other_key, bytes, 4096, &read));
	assert_false(packet_read(&key, bytes, PACKET_SIZE, &read));
	for (int bit = 0; bit < 8 * PACKET_SIZE; bit++) {
		bytes[bit / 8] ^= 1 << bit % 8;
		assert_false(packet_read(&key, bytes, 4096, &read));
		bytes[bit / 8] ^= 1 << bit % 8;
	}
}

static void hops_come_only_from_a_credible_header(void **state)
{
	/* What precedes an IPv4 header is undefined, and here looks like IPv6. */
	uint8_t ipv4[GRH_SIZE] = { 0x60, [7] = 9, [20] = 0x45, [28] = 61, [36] = 10, 0, 0, 2 };
	uint8_t ipv6[GRH_SIZE] = { 0x60, [7] = 59, [24] = 0xfd, [39] = 2 };
	struct in6_addr gid4, gid6, other;

	inet_pton(AF_INET6, "::ffff:10.0.0.2", &gid4);
	inet_pton(AF_INET6, "::ffff:10.0.0.3", &other);
	inet_pton(AF_INET6, "fd00::2", &gid6);
	assert_int_equal(packet_hops(ipv4, &gid4, 64), 3);
	assert_int_equal(packet_hops(ipv4, &gid4, 61), 0);
	assert_int_equal(packet_hops(ipv6, &gid6, 64), 5);

	assert_int_equal(packet_hops(ipv4, &gid4, 0), PROBE_UNKNOWN_HOPS);
	assert_int_equal(packet_hops(ipv4, &gid4, 60), PROBE_UNKNOWN_HOPS);
	assert_int_equal(packet_hops(ipv4, &gid4, 255), PROBE_UNKNOWN_HOPS);
	assert_int_equal(packet_hops(ipv4, &other, 64), PROBE_UNKNOWN_HOPS);
	assert_int_equal(packet_hops(ipv4, &gid6, 10), PROBE_UNKNOWN_HOPS);
	assert_int_equal(packet_hops((uint8_t[GRH_SIZE]){}, &gid4, 5), PROBE_UNKNOWN_HOPS);
}

static void each_probe_counts_once(void **state)
{
	static bool seen[2][PROBE_KINDS][3000];
	uint32_t expected[2][PROBE_KINDS] = {};
	struct prober_count *counts = NULL;
	struct tally tally = {};
	size_t count = 0;

	for (int i = 0; i < 20000; i++) {
		struct packet packet = { .flow = { 5, 6, random_below(2) },
					 .kind = random_below(PROBE_KINDS),
					 .sequence = random_below(3000) };
		bool *was_seen = &seen[packet.flow.source][packet.kind][packet.sequence];
		uint8_t hops = (uint8_t[]){ 3, 5, PROBE_UNKNOWN_HOPS }[i % 3];

		/* A replay from elsewhere has come another way. */
		assert_true(tally_add(&tally, &packet, *was_seen ? 1 : hops));
		expected[packet.flow.source][packet.kind] += !*was_seen;
		*was_seen = true;
	}
	assert_true(tally_list(&tally, &counts, &count));
	assert_int_equal(count, 2);
	for (size_t i = 0; i < count; i++) {
		assert_memory_equal(counts[i].received, expected[counts[i].flow.source],
				    sizeof(counts[i].received));
		assert_int_equal(counts[i].fewest_hops, 3);
		assert_int_equal(counts[i].most_hops, 5);
	}
	free(counts);
	tally_clear(&tally);
}

static void streams_keep_their_shares_throughout(void **state)
{
	struct stream streams[30] = { { .planned = 500 }, { .planned = 0 }, { .planned = 1 } };
	struct schedule schedule;
	size_t index;

	for (int i = 3; i < 30; i++)
		streams[i].planned = random_below(500);
	schedule_start(&schedule, streams, 30);
	while (schedule_take(&schedule, &index))
		for (int i = 0; i < 30; i++) {
			double share = streams[0].taken / 500.0 * streams[i].planned;

			assert_true(streams[i].taken >= share - 1 && streams[i].taken <= share + 1);
		}
	for (int i = 0; i < 30; i++)
		assert_int_equal(streams[i].taken, streams[i].planned);
}

static void no_second_has_more_than_the_rate(void **state)
{
	for (uint32_t rate = 1; rate < 100000; rate++) {
		struct pace pace = pace_of(rate);
		uint64_t most = ((NS_PER_SECOND - 1) / pace.interval_ns + 1) * pace.batch;

		assert_in_range(most, rate - rate / 50, rate);
	}
}

static void sources_have_distinct_ports(void **state)
{
	const struct probe_driver *mlx5 = probe_driver_find("mlx5");
	static bool is_used[UINT16_MAX + 1];

	for (uint16_t source = 0; source < PROBE_MAX_SOURCES; source++) {
		uint16_t port = driver_source_port(mlx5, source, 77);
		uint32_t label = driver_flow_label(mlx5, source);

		assert_int_not_equal(label, 0);
		assert_int_equal(port, ibv_flow_label_to_udp_sport(label));
		assert_false(is_used[port]);
		is_used[port] = true;
	}
	assert_int_equal(driver_source_port(probe_driver_find("irdma"), 0, 77), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_changed_probe_is_refused),
		cmocka_unit_test(hops_come_only_from_a_credible_header),
		cmocka_unit_test(each_probe_counts_once),
		cmocka_unit_test(streams_keep_their_shares_throughout),
		cmocka_unit_test(no_second_has_more_than_the_rate),
		cmocka_unit_test(sources_have_distinct_ports),
	};

	random_seed();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
