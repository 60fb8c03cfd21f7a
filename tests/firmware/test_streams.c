// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What each stream counts. */
#include <pthread.h>

#include "bare.h"

enum {
	SEND = 0x04,
	READ = 0x0c,
	READ_RESPONSE_FIRST = 0x0d,
	ACK = 0x11,
	INVALID = 0x1f,
	UC_SEND = 0x24,
	RD_SEND = 0x44,
	UD_SEND = 0x64,
	CNP = 0x81,
	XRC_SEND = 0xa4,
	SEQUENCE_NAK = 0x60,
	RNR_NAK = 0x21,
	NEAR = 1,
	FAR = 2,
	TABLE_SIZE = 32768,
};

static struct hwcnt_stream_record records[TABLE_SIZE + 1];

static int read_all(void)
{
	int count = 0, more;

	while ((more = hwcnt_fw_read_streams(bare.fw, count, records + count, 42)) > 0)
		count += more;
	assert_int_equal(more, 0);
	return count;
}

static u64 sum(enum hwcnt_direction direction, enum hwcnt_stream_count which)
{
	u64 total = 0;

	for (int i = read_all(); i--;)
		if (!(records[i].flags & HWCNT_STREAM_SENT) == (direction == HWCNT_RX))
			total += records[i].counts[which];
	return total;
}

static void send_request(u32 qp, u32 psn)
{
	bare_play(ROCE(.src_ip = NEAR, .dst_ip = FAR, .bth = { SEND, 0, qp, psn & 0xffffff }),
		  HWCNT_TX);
}

static void play_random_packet(void)
{
	static const u8 opcodes[] = { SEND,    SEND,	XRC_SEND, ACK, ACK,
				      UC_SEND, UD_SEND, RD_SEND,  CNP, INVALID };
	static const u32 syndromes[] = { 0, SEQUENCE_NAK, RNR_NAK };
	u32 from = random_below(3), qp = 2 + random_below(20);

	/* Each address is seen in both directions, as on an interface that forwards. */
	bare_play(ROCE(.src_ip = from, .dst_ip = (from + 1 + random_below(2)) % 3,
		       .ipv6 = random_below(2), .tos = random_below(4), .src_port = qp,
		       .length = 128 + 4 * random_below(200),
		       .bth = { opcodes[random_below(ARRAY_SIZE(opcodes))],
				0,
				qp,
				random_below(12),
				{ syndromes[random_below(3)] << 24, random_below(20) } }),
		  random_below(2) ? HWCNT_RX : HWCNT_TX);
}

#define ASSERT_SUM(direction, count, counter)                                          \
	do {                                                                           \
		assert_int_not_equal(PORT(counter), 0);                                \
		assert_int_equal(sum(direction, HWCNT_STREAM_##count), PORT(counter)); \
	} while (0)

static void the_sums_are_the_ports(void **state)
{
	for (int i = 0; i < 50000; i++)
		play_random_packet();
	assert_int_not_equal(PORT(rx_err_pkt), 0);
	ASSERT_SUM(HWCNT_RX, PACKETS, rx_pkt);
	ASSERT_SUM(HWCNT_TX, PACKETS, tx_pkt);
	ASSERT_SUM(HWCNT_RX, BYTES, rx_bytes);
	ASSERT_SUM(HWCNT_TX, BYTES, tx_bytes);
	ASSERT_SUM(HWCNT_RX, MARKS, ecn_doorbell);
	ASSERT_SUM(HWCNT_RX, CNPS, rx_cnp_pkt);
	ASSERT_SUM(HWCNT_TX, CNPS, tx_cnp_pkt);
	ASSERT_SUM(HWCNT_RX, REPEATS, duplicate_request);
	ASSERT_SUM(HWCNT_RX, GAPS, out_of_sequence);
	ASSERT_SUM(HWCNT_RX, SEQUENCE_NAKS, rx_seq_nak);
	ASSERT_SUM(HWCNT_TX, SEQUENCE_NAKS, tx_seq_nak);
	ASSERT_SUM(HWCNT_RX, RNR_NAKS, rx_rnr_nak);
	ASSERT_SUM(HWCNT_TX, RNR_NAKS, tx_rnr_nak);
	assert_int_equal(sum(HWCNT_TX, HWCNT_STREAM_MARKS) + sum(HWCNT_TX, HWCNT_STREAM_GAPS), 0);
}

static void assert_stream(int number, u32 flags, u8 peer, u32 qp, u64 packets)
{
	const u8 mapped[16] = { [10] = 0xff, 0xff, [15] = peer }, none[16] = {};

	assert_int_equal(records[number].flags, flags);
	assert_memory_equal(records[number].peer, peer ? mapped : none, sizeof(mapped));
	assert_int_equal(records[number].qp, qp);
	assert_int_equal(records[number].counts[HWCNT_STREAM_PACKETS], packets);
}

static void a_stream_names_its_peer_and_qp(void **state)
{
	assert_int_equal(read_all(), 0);
	send_request(7, 0);
	bare_play(ROCE(.src_ip = FAR, .dst_ip = NEAR, .bth = { UC_SEND, 0, 8 }), HWCNT_RX);
	bare_play(ROCE(.src_ip = FAR, .dst_ip = NEAR, .bth = { CNP, 0, 8 }), HWCNT_RX);
	for (u32 far = 10; far < 13; far++) {
		bare_play(ROCE(.src_ip = NEAR, .dst_ip = far,
			       .bth = { UD_SEND, 0, far, 0, { 0, 9 } }),
			  HWCNT_TX);
		bare_play(ROCE(.src_ip = far, .dst_ip = NEAR,
			       .bth = { UD_SEND, 0, 9, 0, { 0, far } }),
			  HWCNT_RX);
	}
	assert_int_equal(read_all(), 4);
	assert_stream(0, HWCNT_STREAM_SENT, FAR, 7, 1);
	assert_stream(1, 0, FAR, 8, 2);
	assert_stream(2, HWCNT_STREAM_SENT | HWCNT_STREAM_DATAGRAM, 0, 9, 3);
	assert_stream(3, HWCNT_STREAM_DATAGRAM, 0, 9, 3);
}

static void a_stream_counts_its_tags(void **state)
{
	struct hwcnt_frame stripped;
	struct frame frame;

	frame_build(&frame, ROCE(.bth = { UC_SEND, 0, 8 }));
	stripped = bare_frame(frame.data, frame.length, HWCNT_RX);
	bare_process(0, &stripped);
	assert_int_equal(sum(HWCNT_RX, HWCNT_STREAM_TAG_BYTES), 0);
	stripped.has_vlan = true;
	bare_process(0, &stripped);
	assert_int_equal(sum(HWCNT_RX, HWCNT_STREAM_TAG_BYTES), 4);
	bare_play(ROCE(.vlan_tag = 5, .bth = { UC_SEND, 0, 8 }), HWCNT_RX);
	assert_int_equal(sum(HWCNT_RX, HWCNT_STREAM_TAG_BYTES), 8);
	assert_int_equal(read_all(), 1);
}

/* Over the wrap of the PSN, with rewinds after a NAK and after a timeout. */
static void every_later_copy_is_a_resend(void **state)
{
	const u32 first = 0xfff000;
	u32 next = first, end = first, resends = 0;

	for (int i = 0; i < 20000; i++) {
		resends += next < end;
		send_request(7, next++);
		end = next > end ? next : end;
		if (next < first + 20 || random_below(30))
			continue;
		next -= 1 + random_below(20);
		if (random_below(2))
			bare_play(
				ROCE(.src_ip = FAR, .dst_ip = NEAR,
				     .bth = { ACK, 0, 8, next & 0xffffff, { SEQUENCE_NAK << 24 } }),
				HWCNT_RX);
	}
	assert_true(end > 0x1000000);
	assert_int_equal(sum(HWCNT_TX, HWCNT_STREAM_REPEATS), resends);
}

static void a_read_that_is_asked_for_again_from_within_is_a_resend(void **state)
{
	const size_t headers = 62;

	bare_play(
		ROCE(.src_ip = NEAR, .dst_ip = FAR, .bth = { READ, 0, 7, 100, { 0, 0, 0, 8192 } }),
		HWCNT_TX);
	bare_play(ROCE(.src_ip = FAR, .dst_ip = NEAR, .length = headers + 1024,
		       .bth = { READ_RESPONSE_FIRST, 0, 8, 100 }),
		  HWCNT_RX);
	bare_play(
		ROCE(.src_ip = NEAR, .dst_ip = FAR, .bth = { READ, 0, 7, 105, { 0, 0, 0, 3072 } }),
		HWCNT_TX);
	send_request(7, 108);
	assert_int_equal(sum(HWCNT_TX, HWCNT_STREAM_REPEATS), 1);
}

static void a_restart_marks_the_stream_and_is_no_resend(void **state)
{
	send_request(7, 500000);
	send_request(7, 100);
	send_request(7, 101);
	assert_int_equal(read_all(), 1);
	assert_stream(0, HWCNT_STREAM_SENT | HWCNT_STREAM_REUSED, FAR, 7, 3);
	assert_int_equal(records[0].counts[HWCNT_STREAM_REPEATS], 0);
}

static void an_evicted_stream_starts_again_with_a_new_serial(void **state)
{
	int found = 0;
	u64 serial;

	send_request(7, 0);
	send_request(7, 0);
	assert_int_equal(read_all(), 1);
	serial = records[0].serial;
	for (u32 qp = 8; qp < 200000; qp++)
		send_request(qp, 0);
	send_request(7, 1);

	assert_int_equal(read_all(), TABLE_SIZE);
	for (int i = 0; i < TABLE_SIZE; i++) {
		assert_int_not_equal(records[i].serial, serial);
		assert_int_equal(records[i].counts[HWCNT_STREAM_PACKETS], 1);
		assert_int_equal(records[i].counts[HWCNT_STREAM_REPEATS], 0);
		found += records[i].qp == 7;
	}
	assert_int_equal(found, 1);
}

static void *flood(void *done)
{
	for (u32 i = 0; i < 200000; i++)
		send_request(2 + i % 100, i / 100);
	hwcnt_store_release((bool *)done, true);
	return NULL;
}

static void a_record_is_whole_while_traffic_flows(void **state)
{
	bool done = false, was_done;
	pthread_t thread;
	int torn = 0;

	assert_int_equal(pthread_create(&thread, NULL, flood, &done), 0);
	do {
		was_done = hwcnt_load_acquire(&done);
		for (int i = read_all(); i--;) {
			const u64 *counts = records[i].counts;

			torn += records[i].qp != 2u + i || !counts[HWCNT_STREAM_PACKETS] ||
				counts[HWCNT_STREAM_BYTES] !=
					counts[HWCNT_STREAM_PACKETS] * FRAME_DEFAULT_LENGTH;
		}
	} while (!was_done);
	pthread_join(thread, NULL);
	assert_int_equal(torn, 0);
	assert_int_equal(sum(HWCNT_TX, HWCNT_STREAM_PACKETS), 200000);
}

static void a_halted_device_has_no_streams(void **state)
{
	assert_int_equal(hwcnt_fw_read_streams(bare.fw, ~0ull, records, 2), 0);
	hwcnt_fw_halt(bare.fw);
	assert_int_equal(hwcnt_fw_read_streams(bare.fw, 0, records, 1), -EIO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(the_sums_are_the_ports),
		BARE_TEST(a_stream_names_its_peer_and_qp),
		BARE_TEST(a_stream_counts_its_tags),
		BARE_TEST(every_later_copy_is_a_resend),
		BARE_TEST(a_read_that_is_asked_for_again_from_within_is_a_resend),
		BARE_TEST(a_restart_marks_the_stream_and_is_no_resend),
		BARE_TEST(an_evicted_stream_starts_again_with_a_new_serial),
		BARE_TEST(a_record_is_whole_while_traffic_flows),
		BARE_TEST(a_halted_device_has_no_streams),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
