// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's counters, and the table that follows PSNs. */
#include "bare.h"

enum {
	SEND = 0x04,
	WRITE = 0x0a,
	READ = 0x0c,
	ACK = 0x11,
	CNP = 0x81
};
enum {
	SEQUENCE_NAK = 0x60,
	RNR_NAK = 0x21,
	REQUESTER_QP = 5,
	RESPONDER_QP = 6
};

static void request(u32 qp, u32 psn)
{
	bare_play(ROCE(.src_ip = 1, .dst_ip = 2, .bth = { SEND, 0, qp, psn & 0xffffff }), HWCNT_RX);
}

static void respond(u32 psn, u32 syndrome)
{
	bare_play(ROCE(.src_ip = 2, .dst_ip = 1,
		       .bth = { ACK, 0, REQUESTER_QP, psn, { syndrome << 24 } }),
		  HWCNT_TX);
}

static void only_port_1_exists(void **state)
{
	for (u32 port = 0; port <= 2; port++) {
		struct hwcnt_cmd_counters cmd = { .port = port };

		assert_int_equal(bare_call(HWCNT_OP_QUERY_COUNTER, &cmd, sizeof(cmd)),
				 port == 1 ? 0 : -EINVAL);
	}
}

static void a_short_chain_gets_the_hns_prefix(void **state)
{
	u64 values[24] = { 1 };

	bare_play(ROCE(.bth.opcode = CNP), HWCNT_TX);
	assert_int_equal(bare_call(HWCNT_OP_QUERY_COUNTER, values, sizeof(values)), 0);
	assert_int_equal(values[11], 1);
	assert_int_equal(values[13], 1);
	assert_int_equal(values[15], HWCNT_COUNTER_INVALID);
	assert_string_equal(hwcnt_counter_info[21].name, "cq_notify");
}

static void a_halted_device_gives_no_zeros(void **state)
{
	struct hwcnt_cmd_counters cmd = { .port = 1 };

	hwcnt_fw_halt(bare.fw);
	assert_int_equal(bare_call(HWCNT_OP_QUERY_COUNTER, &cmd, sizeof(cmd)), -EIO);
}

static void each_transport_counts_over_every_network(void **state)
{
	for (int i = 0; i < 4; i++) {
		struct frame_desc desc = { .dst_port = ROCE_V2_PORT,
					   .length = 128,
					   .ipv6 = i & 1,
					   .vlan_tag = i & 2,
					   .tos = i };
		static const u8 opcodes[] = { WRITE, 0x24, 0x64, 0xa4, CNP, 0x1f };

		for (size_t j = 0; j < ARRAY_SIZE(opcodes); j++) {
			desc.bth.opcode = opcodes[j];
			bare_play(&desc, HWCNT_RX);
		}
	}
	assert_int_equal(PORT(rx_rc_pkt), 4);
	assert_int_equal(PORT(rx_uc_pkt), 4);
	assert_int_equal(PORT(rx_ud_pkt), 4);
	assert_int_equal(PORT(rx_xrc_pkt), 4);
	assert_int_equal(PORT(rx_cnp_pkt), 4);
	assert_int_equal(PORT(rx_write_requests), 4);
	assert_int_equal(PORT(rx_err_pkt), 4);
	assert_int_equal(PORT(rx_bytes), 20 * 128);
	assert_int_equal(PORT(trp_rx_sof), 24);
	assert_int_equal(PORT(ecn_doorbell), 5);
	assert_int_equal(PORT(tx_pkt), 0);
}

static void a_cut_capture_is_no_error_but_a_cut_frame_is(void **state)
{
	const u32 udp_end = 42;
	struct frame frame;

	frame_build(&frame, ROCE(.bth.opcode = READ));
	for (u32 length = udp_end; length < frame.length; length++) {
		struct hwcnt_frame cut = bare_frame(frame.data, length, HWCNT_TX);

		bare_process(0, &cut);
		cut.direction = HWCNT_RX;
		cut.length = frame.length;
		bare_process(0, &cut);
	}
	assert_int_equal(PORT(rx_pkt), frame.length - udp_end);
	assert_int_equal(PORT(rx_err_pkt), 0);
	assert_int_equal(PORT(tx_err_pkt), frame.length - udp_end);
}

/* Against a responder as the standard describes it, over the wrap of the PSN. */
static void gaps_and_duplicates_equal_a_responders(void **state)
{
	u32 expected[16], gaps = 0, duplicates = 0;
	bool in_gap[16] = {};

	for (u32 qp = 0; qp < ARRAY_SIZE(expected); qp++) {
		expected[qp] = 0xffff00;
		request(qp + 2, expected[qp] - 1);
	}
	for (int i = 0; i < 20000; i++) {
		u32 qp = random_below(ARRAY_SIZE(expected));
		int distance = random_below(4) ? 0 : (int)random_below(200) - 100;

		request(qp + 2, expected[qp] + distance);
		duplicates += distance < 0;
		gaps += distance > 0 && !in_gap[qp];
		in_gap[qp] = distance > 0 || (distance < 0 && in_gap[qp]);
		expected[qp] += !distance;
	}
	assert_int_equal(PORT(out_of_sequence), gaps);
	assert_int_equal(PORT(duplicate_request), duplicates);
}

static void a_read_takes_a_psn_for_each_response(void **state)
{
	for (u32 mtu = 256; mtu <= 4096; mtu *= 2) {
		bare_play(ROCE(.src_ip = 1, .dst_ip = 2,
			       .bth = { READ, 0, mtu, 10, { 0, 0, 0, 16384 } }),
			  HWCNT_RX);
		request(mtu, 10 + 16384 / mtu);
	}
	assert_int_equal(PORT(out_of_sequence) + PORT(duplicate_request), 0);
	request(256, 1000);
	assert_int_equal(PORT(out_of_sequence), 1);
}

static void a_refused_request_is_expected_again(void **state)
{
	request(RESPONDER_QP, 10);
	respond(10, RNR_NAK);
	request(RESPONDER_QP, 10);
	assert_int_equal(PORT(out_of_sequence), 0);

	/* The host lost 11 after it had been counted. */
	request(RESPONDER_QP, 11);
	request(RESPONDER_QP, 12);
	respond(11, SEQUENCE_NAK);
	request(RESPONDER_QP, 11);
	assert_int_equal(PORT(out_of_sequence), 1);
	assert_int_equal(PORT(duplicate_request), 0);
	assert_int_equal(PORT(tx_rnr_nak), 1);
	assert_int_equal(PORT(tx_seq_nak), 1);
}

static void the_first_requests_are_lost(void **state)
{
	const u32 first = 0xfffffe, lost = 3;

	for (u32 psn = first + lost; psn < first + 10; psn++)
		request(RESPONDER_QP, psn);
	respond(first, SEQUENCE_NAK);
	for (u32 psn = first; psn < first + 10; psn++)
		request(RESPONDER_QP, psn);
	assert_int_equal(PORT(out_of_sequence), 1);
	assert_int_equal(PORT(duplicate_request), 0);
}

/* The one that has had the PSN which the NAK names is not the one that lacks it. */
static void a_nak_is_not_taken_for_another_qps(void **state)
{
	for (u32 psn = 0; psn < 4; psn++)
		request(RESPONDER_QP + 1, psn);
	request(RESPONDER_QP, 1);
	respond(0, SEQUENCE_NAK);
	request(RESPONDER_QP + 1, 4);
	request(RESPONDER_QP + 1, 3);
	assert_int_equal(PORT(duplicate_request), 1);
}

static void a_guess_from_a_nak_makes_no_pairing(void **state)
{
	request(RESPONDER_QP + 1, 5);
	request(RESPONDER_QP, 20);
	respond(0, SEQUENCE_NAK);
	request(RESPONDER_QP + 1, 0);
	respond(30, 0);
	request(RESPONDER_QP + 1, 1);
	assert_int_equal(PORT(duplicate_request), 0);
}

static void the_table_holds_its_stated_size_and_counts_evictions(void **state)
{
	const u32 qps = 200000, stated = 16384;

	for (u32 psn = 0; psn <= 2; psn += 2)
		for (u32 qp = 0; qp < stated; qp++)
			request(qp + 2, psn);
	assert_int_equal(PORT(qp_evictions), 0);
	assert_int_equal(PORT(out_of_sequence), stated);

	for (u32 qp = stated; qp < qps; qp++)
		request(qp + 2, qp);
	assert_int_equal(PORT(qp_evictions), qps - 2 * stated);
	assert_int_equal(PORT(out_of_sequence) + PORT(duplicate_request), stated);
}

static void a_request_that_only_the_port_missed_is_one_gap(void **state)
{
	request(RESPONDER_QP, 10);
	respond(10, 0);
	for (u32 psn = 12; psn < 30; psn++) {
		request(RESPONDER_QP, psn);
		respond(psn - 3, 0);
	}
	assert_int_equal(PORT(out_of_sequence), 1);
}

static void a_read_is_asked_for_again_from_within(void **state)
{
	enum {
		READ_RESPONSE_FIRST = 0x0d,
		HEADERS = 62
	};

	bare_play(ROCE(.src_ip = 1, .dst_ip = 2,
		       .bth = { READ, 0, RESPONDER_QP, 100, { 0, 0, 0, 8192 } }),
		  HWCNT_RX);
	bare_play(ROCE(.src_ip = 2, .dst_ip = 1, .length = HEADERS + 1024,
		       .bth = { READ_RESPONSE_FIRST, 0, REQUESTER_QP, 100 }),
		  HWCNT_TX);
	bare_play(ROCE(.src_ip = 1, .dst_ip = 2,
		       .bth = { READ, 0, RESPONDER_QP, 105, { 0, 0, 0, 3072 } }),
		  HWCNT_RX);
	request(RESPONDER_QP, 108);
	assert_int_equal(PORT(out_of_sequence), 0);
	assert_int_equal(PORT(duplicate_request), 1);
}

static void an_optional_counter_sees_what_is_dropped(void **state)
{
	struct hwcnt_frame described;
	struct frame frame;

	frame_build(&frame, ROCE(.bth.opcode = CNP));
	described = bare_frame(frame.data, frame.length, HWCNT_RX);
	bare_create_rule(
		(struct hwcnt_rule){ .type = HWCNT_RULE_NORMAL, .flags = HWCNT_RULE_DROP });
	bare_process(0, &described);
	assert_int_equal(hwcnt_fw_switch_counter(bare.fw, HWCNT_COUNTER_cc_rx_cnp_pkts, true), 0);
	assert_int_equal(bare_process(0, &described), HWCNT_DROP);
	assert_int_equal(PORT(cc_rx_cnp_pkts), 1);
	assert_int_equal(hwcnt_fw_switch_counter(bare.fw, HWCNT_COUNTER_rx_pkt, false), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(only_port_1_exists),
		BARE_TEST(a_short_chain_gets_the_hns_prefix),
		BARE_TEST(a_halted_device_gives_no_zeros),
		BARE_TEST(each_transport_counts_over_every_network),
		BARE_TEST(a_cut_capture_is_no_error_but_a_cut_frame_is),
		BARE_TEST(gaps_and_duplicates_equal_a_responders),
		BARE_TEST(a_read_takes_a_psn_for_each_response),
		BARE_TEST(a_refused_request_is_expected_again),
		BARE_TEST(the_first_requests_are_lost),
		BARE_TEST(a_nak_is_not_taken_for_another_qps),
		BARE_TEST(a_guess_from_a_nak_makes_no_pairing),
		BARE_TEST(the_table_holds_its_stated_size_and_counts_evictions),
		BARE_TEST(a_request_that_only_the_port_missed_is_one_gap),
		BARE_TEST(a_read_is_asked_for_again_from_within),
		BARE_TEST(an_optional_counter_sees_what_is_dropped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
