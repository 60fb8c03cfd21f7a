// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* How a port's counters are shared out by PSNs and counter sets, and to a sole workload. */
#include <unistd.h>

#include "errors_column.h"
#include "passes.h"

static void psns_wrap_rewind_and_jump(void **state)
{
	world.qps[0].send_psn = PSNS - 10;
	take();
	send_packets(0, 100);
	take();
	assert_figure(0, TX, "~100");
	world.qps[0].send_psn -= 50;
	take();
	assert_figure(0, TX, "~0");
	send_packets(0, 70);
	take();
	assert_figure(0, TX, "~20");
	send_packets(0, PSNS + 5);
	take();
	assert_figure(0, TX, "-");
	send_packets(0, 500);
	world.qps[0].send_psn = PSNS / 2;
	take();
	assert_figure(0, TX, "-");
}

static void psns_count_once_one_has_moved(void **state)
{
	world.driver = "irdma";
	take();
	world.tx += 100;
	take();
	assert_figure(0, TX, "-");
	send_packets(0, 100);
	take();
	assert_figure(0, TX, "~100");
}

static void reads_are_not_sent_packets(void **state)
{
	take();
	world.qps[0].send_psn += 50000;
	world.tx += 50;
	world.rx += 50000;
	take();
	assert_figure(0, TX, "-");
}

static void a_set_wraps_and_ends(void **state)
{
	world.qps[0].set = 0;
	count_errors(0, UINT32_MAX - 1);
	take();
	count_errors(0, 7);
	take();
	assert_figure(0, ERRORS, "7");
	assert_figure(1, ERRORS, "-");
	world.qps[0].number = 0;
	take();
	take();
	assert_string_equal(figure(3, world.children[0], ERRORS), "~7");
}

static void assert_errors_column(int child, const char *expected)
{
	struct hwcnt_snapshot *difference = diff(world.passes - 2, world.passes - 1);
	const struct hwcnt_port *port = port_of(difference);

	assert_int_equal(hwcnt_port_get_workload(port, child)->pid, world.children[child]);
	assert_string_equal(errors_column(port, child), expected);
	hwcnt_snapshot_free(difference);
}

static void a_sum_of_errors_says_if_it_lacks_some(void **state)
{
	world.qps[0].set = 0;
	take();
	count_errors(0, 7);
	take();
	assert_errors_column(0, "7");
	count_errors(0, 2);
	world.unshared_errors += 50;
	take();
	assert_errors_column(0, "2+");
	assert_errors_column(1, "-");
}

static void a_set_of_two_is_of_neither(void **state)
{
	add_qp(2, 2);
	world.qps[0].set = world.qps[1].set = 0;
	take();
	count_errors(0, 7);
	take();
	assert_figure(0, ERRORS, "-");
	count_errors(0, 7);
	world.qps[1].number = 0;
	take();
	assert_figure(0, ERRORS, "-");
	count_errors(0, 3);
	take();
	assert_figure(0, ERRORS, "3");
}

static void numbers_are_used_again(void **state)
{
	world.qps[0].set = 0;
	count_errors(0, 5);
	take();
	add_qp(0, 2);
	world.qps[0].set = world.set_errors[0] = 0;
	world.qps[0].send_psn = 900;
	world.tx += 1000;
	count_errors(0, 8);
	take();
	assert_figure(0, TX, "~0");
	assert_figure(2, TX, "~0");
	assert_figure(2, ERRORS, "-");
}

static void a_process_ends_and_its_pid_is_used_again(void **state)
{
	pid_t pid = world.children[0];

	take();
	send_packets(0, 10);
	end_child(0);
	take();
	assert_string_equal(figure(1, pid, TX), "~10");
	world.qps[0].number = 0;
	/* As if an earlier process had had the pid of the second child. */
	((struct account *)world.ledger.accounts.table->hh.next)->start--;
	add_qp(1, 2);
	for (int i = 0; i < 5; i++)
		take();
	assert_int_equal(port_of(world.snapshots[world.passes - 1])->workloads.count, 2);
}

static void the_limit_leaves_a_gap(void **state)
{
	world.ledger.accounts.limit = 1;
	use_streams();
	take();
	send_packets(1, 10);
	answer(1);
	take();
	assert_string_equal(figure(1, REST, TX), "10");
	assert_int_equal(port_of(world.snapshots[1])->workloads.rows[1].workload.left_out, 1);
	world.qps[0].number = 0;
	end_child(0);
	take();
	send_packets(1, 5);
	take();
	assert_figure(1, TX, "5");
	assert_string_equal(figure(3, world.children[1], TX), "-");
}

static void a_sole_workload_has_the_port(void **state)
{
	add_qp(1, 0);
	take();
	send_packets(0, 30);
	world.errors += 2;
	take();
	assert_figure(0, TX, "30");
	assert_figure(0, ERRORS, "2");
	add_qp(2, 2);
	take();
	assert_string_equal(figure(2, world.children[0], ERRORS), "-");
}

static void be_alone(const char *driver)
{
	world.driver = driver;
	world.qps[1].number = 0;
	world.holder = world.children[0];
}

static void an_idle_process_gets_nothing_of_those_who_came_and_went(void **state)
{
	be_alone("rxe");
	for (int has_qp = 1; has_qp >= 0; has_qp--) {
		for (int i = 0; i < 3; i++)
			take();
		assert_figure(0, TX, "0");
		world.tx += 400;
		take();
		assert_figure(0, TX, "~0");
		assert_string_equal(figure(1, REST, TX), "~400");
		world.qps[0].number = 0;
	}
}

static void a_sole_workload_is_exact_as_far_as_its_psns_go(void **state)
{
	be_alone("mlx5");
	take();
	/* The port is read first, and lags. */
	send_packets(0, 200);
	world.tx -= 50;
	take();
	world.tx += 50;
	world.rx += 100;
	take();
	assert_string_equal(figure(2, world.children[0], TX), "200");
	assert_string_equal(figure(2, world.children[0], "rx_packets"), "~100");

	send_packets(0, 200);
	world.tx += 1;
	world.errors += 3;
	take();
	assert_figure(0, TX, "~201");
	assert_figure(0, ERRORS, "~3");

	world.qps[0].receive_psn += 70;
	world.rx += 70;
	take();
	assert_figure(0, "rx_packets", "70");
}

static void the_management_qps_of_mlx5_share_nothing(void **state)
{
	be_alone("mlx5");
	world.qps[1] = (struct listed_qp){ .number = 18,
					   .port = 1,
					   .module = "mlx5_ib",
					   .set = NO_SET,
					   .type = QP_UD,
					   .state = QP_RTS };
	take();
	send_packets(0, 1000);
	world.errors += 5;
	take();
	assert_figure(0, TX, "1000");
	assert_figure(0, ERRORS, "5");

	/* Through DEVX, or else IPoIB's. */
	world.qps[0].number = 0;
	take();
	world.tx += 1000;
	take();
	assert_figure(0, TX, "~1000");

	world.qps[1].module = "nvme_rdma";
	take();
	world.tx += 1000;
	take();
	assert_figure(0, TX, "~0");
}

static void a_writer_is_not_scaled_for_a_reader(void **state)
{
	take();
	/* The second time, there are enough to show in the totals. */
	for (uint32_t scale = 1; scale <= 1000; scale *= 1000) {
		send_packets(0, 400 * scale);
		world.qps[1].send_psn += 200 * scale;
		world.tx += 50 * (uint64_t)scale;
		world.rx += 400 * (uint64_t)scale;
		take();
		assert_figure(0, TX, scale == 1 ? "~400" : "~400000");
		assert_figure(1, TX, "-");
		assert_string_equal(figure(1, REST, TX), scale == 1 ? "~50" : "~50000");
	}
	assert_non_null(find(world.snapshots[2], world.children[1], TX)->unavailable);
}

static uint64_t read_within_ms(void)
{
	const struct workloads *workloads = &port_of(world.snapshots[world.passes - 1])->workloads;

	return workloads->rows[workloads->count - 1].workload.read_within_ns / 1000000;
}

static void a_fast_port_asks_to_be_read_before_a_psn_wraps(void **state)
{
	world.rate_bps = 400000000000;
	take();
	assert_int_equal(read_within_ms(), 343);
	world.tx += 2 * (uint64_t)PSNS;
	world.rx += 2 * (uint64_t)PSNS;
	take();
	take();
	assert_int_equal(read_within_ms(), 125);
	world.qps[0].number = world.qps[1].number = 0;
	end_child(0);
	end_child(1);
	take();
	assert_int_equal(read_within_ms(), 0);
}

static void what_no_set_has_counted_may_be_anybodys(void **state)
{
	world.qps[0].set = 0;
	take();
	count_errors(0, 7);
	world.errors += 2;
	take();
	assert_figure(0, ERRORS, "~7");
}

static void what_came_before_a_workload_was_found_may_be_its_own(void **state)
{
	world.qps[0].set = 0;
	world.qps[1].number = 0;
	take();
	/* The second has a QP that comes and goes. */
	world.errors += 2;
	take();
	take();
	add_qp(1, 1);
	world.qps[1].set = 1;
	count_errors(1, 7);
	take();
	assert_string_equal(figure(2, world.children[1], ERRORS), "7");
	assert_string_equal(figure(3, world.children[1], ERRORS), "~7");
}

static void what_a_sole_workload_gets_may_be_an_absent_ones(void **state)
{
	take();
	send_packets(1, 10);
	take();
	world.qps[1].number = 0;
	for (int i = 0; i < 3; i++)
		take();
	send_packets(0, 100);
	take();
	assert_figure(0, TX, "100");
	assert_figure(1, TX, "0");
	/* The second opens the device and closes it again. */
	send_packets(0, 100);
	world.tx += 50;
	take();
	assert_figure(0, TX, "~150");
	assert_figure(1, TX, "~0");
}

static void a_sole_workload_keeps_its_set(void **state)
{
	be_alone("mlx5");
	world.qps[0].set = 0;
	take();
	count_errors(0, 7);
	world.tx += 100;
	take();
	assert_figure(0, ERRORS, "7");
	assert_figure(0, TX, "~100");
}

static void another_ledger_is_not_compared(void **state)
{
	take();
	send_packets(0, 10);
	take();
	ledger_free(&world.ledger);
	world.ledger = (struct ledger){ .accounts.selection = &world.selection };
	take();
	send_packets(0, 1);
	take();
	assert_string_equal(figure(2, world.children[0], TX), "-");
}

static void assert_sound(int first, int last, bool is_exact)
{
	struct hwcnt_snapshot *difference = diff(first, last);
	const struct hwcnt_port *port = port_of(difference);
	uint64_t whole = hwcnt_values_find(&port->values, TX)->value, sum = 0;

	FOR_EACH(row, port->workloads.rows, port->workloads.count) {
		const struct hwcnt_value *value = hwcnt_values_find(&row->values, TX);

		/* A total that fell would show as a vast difference. */
		assert_true(!value || value->value < 1u << 30);
		sum += value ? value->value : 0;
	}
	/* An estimate is not cut to fit a port that lags. */
	assert_true(is_exact ? sum == whole : sum >= whole);
	hwcnt_snapshot_free(difference);
}

/* QPs and streams are read after the port, and so are ahead of it by chance. */
static void play(unsigned int seed, bool is_exact)
{
	uint64_t sent[CHILDREN] = {};

	add_qp(2, 2);
	if (is_exact)
		use_streams();
	take();
	while (world.passes < MAX_PASSES - 1) {
		uint64_t late = 0;

		for (int i = 0; i < CHILDREN; i++) {
			uint32_t packets = rand_r(&seed) % 3 ? rand_r(&seed) % 5000 : 0;

			send_packets(i, packets);
			answer(i);
			sent[i] += packets;
			late += rand_r(&seed) % (packets + 1);
			if (!is_exact && rand_r(&seed) % 8 == 0)
				add_qp(i, rand_r(&seed) % CHILDREN);
			if (!is_exact && rand_r(&seed) % 16 == 0)
				world.qps[i].send_psn = rand_r(&seed) % PSNS;
		}
		world.tx -= late;
		take();
		world.tx += late;
	}
	take();
	for (int last = 1; last < MAX_PASSES; last++) {
		assert_sound(last - 1, last, is_exact);
		assert_sound(rand_r(&seed) % last, last, is_exact);
	}
	for (int i = 0; is_exact && i < CHILDREN; i++) {
		char text[32];

		snprintf(text, sizeof(text), "%ju", (uintmax_t)sent[i]);
		assert_string_equal(figure(MAX_PASSES - 1, world.children[i], TX), text);
	}
}

static void rows_add_up_and_exact_sources_end_exact(void **state)
{
	for (unsigned int seed = 0; seed < 40; seed++) {
		play(seed, seed % 2);
		tear_down(state);
		set_up(state);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(psns_wrap_rewind_and_jump),
		TEST(psns_count_once_one_has_moved),
		TEST(reads_are_not_sent_packets),
		TEST(a_set_wraps_and_ends),
		TEST(a_sum_of_errors_says_if_it_lacks_some),
		TEST(a_set_of_two_is_of_neither),
		TEST(numbers_are_used_again),
		TEST(a_process_ends_and_its_pid_is_used_again),
		TEST(the_limit_leaves_a_gap),
		TEST(a_sole_workload_has_the_port),
		TEST(an_idle_process_gets_nothing_of_those_who_came_and_went),
		TEST(a_sole_workload_is_exact_as_far_as_its_psns_go),
		TEST(the_management_qps_of_mlx5_share_nothing),
		TEST(a_writer_is_not_scaled_for_a_reader),
		TEST(a_fast_port_asks_to_be_read_before_a_psn_wraps),
		TEST(what_no_set_has_counted_may_be_anybodys),
		TEST(what_came_before_a_workload_was_found_may_be_its_own),
		TEST(what_a_sole_workload_gets_may_be_an_absent_ones),
		TEST(a_sole_workload_keeps_its_set),
		TEST(another_ledger_is_not_compared),
		TEST(rows_add_up_and_exact_sources_end_exact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
