// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Two probers on one device. Usage: test_prober PATTERN_OF_TESTS */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "prober.h"
#include "prober/drivers.h"
#include "util/nanoseconds.h"

#define SENDER 10
#define RECEIVER 20
#define LONG_NS (100 * NS_PER_SECOND)
#define FLOWS 4

static const struct prober_run run = { { 1 }, 104, 32, 100000, 100 };

static struct prober *join(const struct prober_run *joined, uint32_t index, uint32_t round)
{
	struct prober *prober;

	assert_int_equal(prober_open(&(struct prober_options){ .gid_index = -1 }, &prober), 0);
	if (prober_skip_count(prober))
		fail_msg("%s", prober_skip(prober, 0)->reason);
	assert_int_equal(prober_port_count(prober), 1);
	assert_int_equal(prober_join(prober, joined, index), 0);
	assert_int_equal(prober_start_round(prober, round), 0);
	return prober;
}

static void send_bursts(struct prober *sender, const struct prober *receiver,
			struct probe_burst *bursts, size_t count, uint64_t duration_ns)
{
	const struct prober_address *address = &prober_port(receiver, 0)->address;

	assert_int_equal(prober_add_peer(sender, bursts[0].flow.to, address), 0);
	assert_int_equal(prober_start_sending(sender, bursts, count, duration_ns), 0);
	assert_int_equal(prober_wait(sender, -1, PROBER_FOREVER), PROBER_DONE);
}

/* Sends small probes from a prober of its own. */
static void send_as(const struct prober_run *joined, uint32_t round, uint32_t to,
		    const struct prober *receiver, uint32_t probes)
{
	struct probe_burst burst = { .flow = { SENDER, to, 0 }, .planned = { probes } };
	struct prober *sender = join(joined, SENDER, round);

	send_bursts(sender, receiver, &burst, 1, LONG_NS);
	assert_int_equal(burst.sent[PROBE_SMALL], probes);
	prober_close(sender);
}

/* A send completes before it arrives, so the device is given time. */
static size_t take_counts(struct prober *receiver, struct prober_count **counts)
{
	size_t count;

	assert_int_equal(prober_wait(receiver, -1, NS_PER_SECOND / 5), PROBER_TIMEOUT);
	assert_int_equal(prober_take_counts(receiver, counts, &count), 0);
	return count;
}

static uint32_t take_small(struct prober *receiver)
{
	struct prober_count *counts;
	uint32_t received = take_counts(receiver, &counts) ? counts[0].received[PROBE_SMALL] : 0;

	free(counts);
	return received;
}

/* It prints the source ports, for embedded.sh to compare with the frames. */
static void flows_arrive_whole(void **state)
{
	struct prober *sender = join(&run, SENDER, 1), *receiver = join(&run, RECEIVER, 1);
	struct probe_burst bursts[FLOWS];
	struct prober_count *counts;

	assert_true(prober_port(sender, 0)->is_traceable);
	for (int i = 0; i < FLOWS; i++) {
		bursts[i] = (struct probe_burst){ .flow = { SENDER, RECEIVER, 42 * i },
						  .planned = { 30 + i, 20, 10 } };
		printf("port %u\n",
		       driver_source_port(probe_driver_find("hwcnt_embedded"), 42 * i, 0));
	}
	send_bursts(sender, receiver, bursts, FLOWS, LONG_NS);
	assert_int_equal(take_counts(receiver, &counts), FLOWS);
	for (int i = 0; i < FLOWS; i++) {
		const struct probe_burst *burst = &bursts[counts[i].flow.source / 42];

		assert_true(burst->is_valid);
		assert_memory_equal(burst->sent, burst->planned, sizeof(burst->sent));
		assert_memory_equal(counts[i].received, burst->sent, sizeof(burst->sent));
		assert_true(counts[i].flow.from == SENDER && counts[i].flow.to == RECEIVER);
		assert_true(counts[i].fewest_hops == 0 && counts[i].most_hops == 0);
	}
	assert_int_equal(prober_port(receiver, 0)->state, PROBE_PORT_WORKS);
	free(counts);
	prober_close(sender);
	prober_close(receiver);
}

static void sound_strays_and_replays_change_no_count(void **state)
{
	struct prober *receiver = join(&run, RECEIVER, 2);
	struct prober_run other = run;

	other.key[0]++;
	send_as(&other, 2, RECEIVER, receiver, 50);
	send_as(&run, 1, RECEIVER, receiver, 50);
	send_as(&run, 2, RECEIVER + 1, receiver, 50);
	send_as(&run, 2, RECEIVER, receiver, 7);
	send_as(&run, 2, RECEIVER, receiver, 7);
	assert_int_equal(take_small(receiver), 7);
	prober_close(receiver);
}

static void sound_receiver_knows_when_it_ran_out(void **state)
{
	struct prober *receiver = join(&run, RECEIVER, 1);

	send_as(&run, 1, RECEIVER, receiver, 12000);
	take_small(receiver);
	assert_int_equal(prober_port(receiver, 0)->state, PROBE_PORT_BUSY);

	assert_int_equal(prober_start_round(receiver, 2), 0);
	send_as(&run, 2, RECEIVER, receiver, 40);
	assert_int_equal(take_small(receiver), 40);
	assert_int_equal(prober_port(receiver, 0)->state, PROBE_PORT_WORKS);
	prober_close(receiver);
}

static void sound_receiver_that_keeps_up_is_not_busy(void **state)
{
	struct prober *prober = join(&run, SENDER, 1);
	struct probe_burst burst = { .flow = { SENDER, SENDER, 0 }, .planned = { 20000 } };

	send_bursts(prober, prober, &burst, 1, LONG_NS);
	assert_int_equal(take_small(prober), 20000);
	assert_int_equal(prober_port(prober, 0)->state, PROBE_PORT_WORKS);
	prober_close(prober);
}

static void sound_sending_is_cut_short_at_the_rate(void **state)
{
	struct probe_burst burst = { .flow = { SENDER, SENDER, 0 }, .planned = { 9000, 9000 } };
	struct prober_run slow = run;
	struct prober *prober;

	slow.packets_per_second = 2000;
	prober = join(&slow, SENDER, 1);
	send_bursts(prober, prober, &burst, 1, NS_PER_SECOND / 4);
	assert_true(burst.is_valid);
	assert_in_range(burst.sent[PROBE_SMALL], 1, 250);
	assert_in_range(burst.sent[PROBE_SMALL] - burst.sent[PROBE_LARGE], 0, 1);
	assert_int_equal(take_small(prober), burst.sent[PROBE_SMALL]);
	prober_close(prober);
}

static void sound_requests_are_checked(void **state)
{
	struct prober *prober = join(&run, SENDER, 5);
	struct prober_address address = prober_port(prober, 0)->address;
	struct probe_burst bursts[] = {
		{ .flow = { SENDER, RECEIVER + 1, 0 } },
		{ .flow = { SENDER + 1, RECEIVER, 0 } },
		{ .flow = { SENDER - 1, RECEIVER, 0 } },
		{ .flow = { SENDER, RECEIVER, PROBE_MAX_SOURCES } },
		{ .flow = { SENDER, RECEIVER, 0 }, .planned = { PROBER_MOST_PLANNED + 1 } },
	};
	struct probe_trace trace = { .flow = { SENDER, RECEIVER, 0 }, .ttl = PROBE_MAX_HOPS + 1 };

	assert_int_equal(prober_add_peer(prober, RECEIVER, &address), 0);
	for (size_t i = 0; i < sizeof(bursts) / sizeof(*bursts); i++)
		assert_int_equal(prober_start_sending(prober, &bursts[i], 1, LONG_NS), -EINVAL);
	assert_int_equal(prober_start_tracing(prober, &trace, 1, LONG_NS), -EINVAL);
	assert_int_equal(prober_start_round(prober, 5), -EINVAL);
	address.qp_number = 1;
	assert_int_equal(prober_add_peer(prober, RECEIVER, &address), -EINVAL);
	assert_int_equal(prober_add_peer(prober, RECEIVER + 1, &address), -EINVAL);

	/* No route leaves by this port. */
	trace.ttl = 1;
	assert_int_equal(prober_start_tracing(prober, &trace, 1, LONG_NS), 0);
	assert_int_equal(prober_wait(prober, -1, PROBER_FOREVER), PROBER_DONE);
	assert_false(trace.was_sent);
	prober_close(prober);
}

static void sound_sending_yields_to_the_caller(void **state)
{
	struct probe_burst burst = { .flow = { SENDER, SENDER, 0 },
				     .planned = { PROBER_MOST_PLANNED } };
	struct prober *prober = join(&run, SENDER, 1);
	int fds[2];

	assert_int_equal(pipe(fds), 0);
	assert_int_equal(prober_add_peer(prober, SENDER, &prober_port(prober, 0)->address), 0);
	assert_int_equal(prober_start_sending(prober, &burst, 1, LONG_NS), 0);
	assert_int_equal(prober_wait(prober, fds[0], NS_PER_SECOND / 20), PROBER_TIMEOUT);
	assert_int_equal(prober_start_round(prober, 2), -EBUSY);
	close(fds[1]);
	assert_int_equal(prober_wait(prober, fds[0], PROBER_FOREVER), PROBER_READABLE);
	close(fds[0]);
	prober_close(prober);
}

static void assert_skipped(const struct prober_options *options, const char *reason)
{
	struct prober *prober;

	assert_int_equal(prober_open(options, &prober), 0);
	assert_int_equal(prober_port_count(prober), 0);
	assert_int_equal(prober_skip_count(prober), reason != NULL);
	if (reason)
		assert_string_equal(prober_skip(prober, 0)->reason, reason);
	prober_close(prober);
}

static void sound_ports_are_selected(void **state)
{
	assert_skipped(&(struct prober_options){ (const char *[]){ "mlx5_*" }, 1, -1 }, NULL);
	assert_skipped(&(struct prober_options){ (const char *[]){ "hw*/1" }, 1, 200 },
		       "it has no GID at index 200");
}

static void down_port_is_skipped(void **state)
{
	assert_skipped(&(struct prober_options){ .gid_index = -1 }, "it is down");
}

static void dropped_probes_are_sent_and_missed(void **state)
{
	struct prober *receiver = join(&run, RECEIVER, 1);

	send_as(&run, 1, RECEIVER, receiver, 1000);
	assert_in_range(take_small(receiver), 700, 800);
	assert_int_equal(prober_port(receiver, 0)->state, PROBE_PORT_WORKS);
	prober_close(receiver);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(flows_arrive_whole),
		cmocka_unit_test(sound_strays_and_replays_change_no_count),
		cmocka_unit_test(sound_receiver_knows_when_it_ran_out),
		cmocka_unit_test(sound_receiver_that_keeps_up_is_not_busy),
		cmocka_unit_test(sound_sending_is_cut_short_at_the_rate),
		cmocka_unit_test(sound_requests_are_checked),
		cmocka_unit_test(sound_sending_yields_to_the_caller),
		cmocka_unit_test(sound_ports_are_selected),
		cmocka_unit_test(down_port_is_skipped),
		cmocka_unit_test(dropped_probes_are_sent_and_missed),
	};

	cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
