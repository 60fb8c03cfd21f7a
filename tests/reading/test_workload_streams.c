// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How a hwcnt device's streams are tied to QPs, also where Soft-RoCE loops traffic back. */
#include "passes.h"

static void a_stream_of_no_known_qp_may_be_anybodys(void **state)
{
	use_streams();
	take();
	send_packets(0, 10);
	answer(0);
	answer(1);
	take();
	assert_figure(0, TX, "10");
	send_packets(0, 10);
	send_packets(2, 5);
	take();
	assert_figure(0, TX, "~10");
}

static void namesakes_are_told_apart_by_their_answers(void **state)
{
	use_streams();
	take();
	for (int i = 0; i < 2; i++) {
		send_packets(0, 10);
		answer(0);
		send_packets(1, 20);
		take();
	}
	assert_figure(0, TX, "10");
	assert_figure(1, TX, "~0");
	send_packets(1, 20);
	answer(1);
	take();
	assert_figure(1, TX, "20");
	world.streams[1].qp = 999;
	take();
	assert_figure(1, TX, "~0");
}

static void loop_back(int slot, uint32_t packets)
{
	world.qps[slot].send_psn += packets;
	world.tx += packets;
	world.rx += packets;
}

static void datagrams_that_loop_back_have_no_bytes_from_first_to_last(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[1].number = 0;
	world.qps[0].type = QP_UD;
	world.qps[0].state = QP_RTR;
	take();
	world.qps[0].state = QP_RTS;
	loop_back(0, 7);
	take();
	assert_figure(0, "tx_bytes", "-");
	take();
	loop_back(0, 5);
	world.qps[0].number = 0;
	take();
	assert_figure(0, "tx_bytes", "-");
	assert_string_equal(figure(3, REST, TX), "~12");
}

static void an_idle_qp_does_not_take_the_stream_of_a_namesake_that_has_gone(void **state)
{
	use_streams();
	world.qps[1].number = 0;
	take();
	send_packets(2, 50);
	answer(2);
	take();
	assert_figure(0, TX, "~0");
}

static void the_receiver_of_such_datagrams_has_no_false_zero(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].type = world.qps[1].type = QP_UD;
	world.qps[0].receive_psn = world.qps[1].receive_psn = NO_PSN;
	take();
	take();
	assert_figure(1, "rx_bytes", "0");
	loop_back(0, 7);
	take();
	assert_figure(0, TX, "~7");
	assert_figure(1, "rx_bytes", "-");
	assert_figure(1, "rx_packets", "-");
}

static void datagrams_on_the_wire_and_inside_are_marked(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].type = QP_UD;
	world.qps[0].receive_psn = NO_PSN;
	world.streams[0] = (struct stream_counts){ .qp = 17, .is_sent = true, .is_datagram = true };
	take();
	send_packets(0, 10);
	take();
	assert_figure(0, TX, "10");
	send_packets(0, 10);
	loop_back(0, 7);
	take();
	assert_figure(0, TX, "~10");
}

static void a_burst_on_a_qp_that_is_its_own_peer(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].remote = world.qps[0].number;
	take();
	loop_back(0, 7);
	take();
	assert_figure(0, TX, "~7");
	assert_figure(0, "tx_bytes", "-");
	assert_figure(1, "tx_bytes", "0");
}

static void totals_are_marked_unless_the_streams_have_all(void **state)
{
	for (int earlier = 0; earlier < 2; earlier++) {
		use_streams();
		world.driver = "rxe";
		send_packets(0, 10);
		answer(0);
		world.tx += earlier;
		take();
		assert_int_equal(find(world.snapshots[0], world.children[0], TX)->value, 10);
		assert_int_equal(find(world.snapshots[0], world.children[0], TX)->flags,
				 earlier ? HWCNT_VALUE_APPROXIMATE : 0);
		tear_down(state);
		set_up(state);
	}
}

/* An empty send has 44 bytes from its IP header on, and Ethernet pads its frame to 60. */
static void padding_marks_the_bytes_received(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.rx_bytes = 1;
	take();
	for (int frame = 58; frame <= 60; frame += 2) {
		answer(0);
		world.streams[CHILDREN].counts[STREAM_BYTES] += frame;
		world.rx_bytes += 44;
		take();
		assert_figure(0, "rx_bytes", frame == 58 ? "44" : "~44");
	}
}

/* Two hosts often number their QPs alike, and a PSN is read later than a stream. */
static void a_first_packet_in_flight_is_no_loopback(void **state)
{
	use_streams();
	world.driver = "rxe";
	world.qps[0].remote = world.streams[0].qp = world.qps[0].number;
	take();
	world.qps[0].send_psn++;
	take();
	world.qps[0].send_psn--;
	send_packets(0, 3);
	answer(0);
	take();
	assert_string_equal(figure(2, world.children[0], TX), "3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_stream_of_no_known_qp_may_be_anybodys),
		TEST(namesakes_are_told_apart_by_their_answers),
		TEST(datagrams_that_loop_back_have_no_bytes_from_first_to_last),
		TEST(an_idle_qp_does_not_take_the_stream_of_a_namesake_that_has_gone),
		TEST(the_receiver_of_such_datagrams_has_no_false_zero),
		TEST(datagrams_on_the_wire_and_inside_are_marked),
		TEST(a_burst_on_a_qp_that_is_its_own_peer),
		TEST(totals_are_marked_unless_the_streams_have_all),
		TEST(padding_marks_the_bytes_received),
		TEST(a_first_packet_in_flight_is_no_loopback),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
