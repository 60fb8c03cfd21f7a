// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The age of what a cached read gets, in virtual time. No test here makes an exact read. */
#include "paced.h"

#define STEP_US 1000
/* The longest that a busy host may keep the refresh waiting. */
#define MAX_LATENESS_US 50000

/* Stands for the commands that wait for the mutex, or is NULL. */
static void (*take_turn)(void);

__typeof__(fw_mutex_share) __wrap_fw_mutex_share;

void __wrap_fw_mutex_share(struct fw_mutex *mutex)
{
	fw_mutex_unlock(mutex);
	if (take_turn)
		take_turn();
	fw_mutex_lock(mutex);
}

static u32 promised_us(void)
{
	struct hwcnt_cmd_caps caps = {};

	assert_int_equal(bare_call(HWCNT_OP_QUERY_CAPS, &caps, sizeof(caps)), 0);
	assert_int_equal(caps.cache_period_us, 100000);
	return caps.cache_period_us;
}

/* Bursts and pauses of any length, each millisecond checked against the count of a period ago. */
static void assert_never_older(const struct bare_set *set, void (*count_one)(void))
{
	static u64 counted[20000];
	u32 period = promised_us() / STEP_US, left = 0, oldest = 0;
	bool is_busy = false;

	for (u32 now = 1; now < ARRAY_SIZE(counted); now++) {
		u32 age = 0;

		if (!left--) {
			is_busy = !is_busy;
			left = random_below(random_below(2) ? 3 : 3 * period);
		}
		virtual_lateness_us =
			random_below(2) ? MAX_LATENESS_US : random_below(MAX_LATENESS_US);
		virtual_sleep_us(STEP_US);
		counted[now] = counted[now - 1] + is_busy;
		if (is_busy)
			count_one();
		assert_true(set->snapshot->values[0] <= counted[now]);
		while (counted[now - age] > set->snapshot->values[0])
			age++;
		assert_in_range(age, 0, period);
		oldest = age > oldest ? age : oldest;
	}
	/* The test has come near the bound. */
	assert_true(oldest >= period - 1);
}

static void receive(void)
{
	bare_play(&(struct frame_desc){ .dst_port = 7 }, HWCNT_RX);
}

static void a_rule_is_never_older_than_promised(void **state)
{
	struct bare_set set = bare_create_set();

	bare_create_rule((struct hwcnt_rule){ .set = set.handle });
	assert_never_older(&set, receive);
}

static void loop_back(void)
{
	static const u8 multicast[60] = { 1 };
	struct hwcnt_frame frame = bare_frame(multicast, sizeof(multicast), HWCNT_RX);

	hwcnt_fw_loop_back(bare.queue, 0, &frame);
}

static void nor_is_one_that_counts_looped_back_frames(void **state)
{
	struct bare_set set = bare_create_set();

	bare_create_rule((struct hwcnt_rule){ .set = set.handle });
	assert_never_older(&set, loop_back);
}

static void send_roce(void)
{
	bare_play(DATAGRAM(QP), HWCNT_TX);
}

static void complete_send(void)
{
	hwcnt_fw_queue_count_sends(bare.queue, 0, 1);
}

static void report_completion(void)
{
	const struct hwcnt_fw_caller caller = { bare.context, bare.queue, 0 };
	struct hwcnt_cmd_report cmd = { .completions = 1 };

	assert_int_equal(hwcnt_fw_call(bare.fw, &caller, HWCNT_OP_REPORT, &cmd, sizeof(cmd)), 0);
}

static void send_cnp(void)
{
	hwcnt_fw_report_cnp(bare.fw, 0, true);
}

static void nor_is_a_port_counter_of_any_part(void **state)
{
	static const struct {
		enum hwcnt_counter counter;
		void (*count_one)(void);
	} sources[] = {
		{ HWCNT_COUNTER_tx_pkt, send_roce },
		{ HWCNT_COUNTER_cq_cqe, complete_send },
		{ HWCNT_COUNTER_cq_cqe, report_completion },
		{ HWCNT_COUNTER_np_cnp_sent, send_cnp },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct bare_set set = bare_create_set();
		struct hwcnt_cmd_attach_port_point point = { .set = set.handle,
							     .port = HWCNT_PORT,
							     .counter = sources[i].counter };

		assert_int_equal(bare_call(HWCNT_OP_ATTACH_PORT_POINT, &point, sizeof(point)), 0);
		assert_never_older(&set, sources[i].count_one);
	}
}

static void an_idle_device_runs_nothing(void **state)
{
	u64 before = virtual_works_run, settled;

	bare_create_rule((struct hwcnt_rule){});
	receive();
	virtual_sleep_us(1000000);
	settled = virtual_works_run;
	assert_true(settled > before);
	virtual_sleep_us(60000000);
	assert_int_equal(virtual_works_run, settled);
}

/* Enough that a refresh lets commands in many times. Each counts every frame. */
static void add_many_rules(void)
{
	for (u32 i = 0; i < 40000; i++)
		bare_create_rule((struct hwcnt_rule){});
	virtual_lateness_us = 0;
}

static void run_slow_command(void)
{
	virtual_ns += 5000000;
}

static void slow_commands_do_not_hold_a_refresh_up(void **state)
{
	struct bare_set set = bare_create_set();
	u64 start = virtual_ns;

	bare_create_rule((struct hwcnt_rule){ .set = set.handle });
	add_many_rules();
	receive();
	take_turn = run_slow_command;
	while (!set.snapshot->values[0])
		virtual_sleep_us(STEP_US);
	take_turn = NULL;
	assert_in_range((virtual_ns - start) / 1000, 0, promised_us());
}

static struct bare_set watched;
static u32 doomed_rule;
static bool was_torn;

static void destroy_rule_and_look(void)
{
	take_turn = NULL;
	bare_destroy(HWCNT_OP_DESTROY_RULE, doomed_rule);
	was_torn = watched.snapshot->values[0] != watched.snapshot->values[2];
}

static void a_rule_that_goes_in_mid_refresh_leaves_its_set_consistent(void **state)
{
	struct hwcnt_cmd_attach_point point = { .index = 2 };
	struct hwcnt_rule rule = {};
	char *arena;

	watched = bare_create_set();
	point.set = rule.set = watched.handle;
	point.source = bare_create_rule(rule);
	assert_int_equal(bare_call(HWCNT_OP_ATTACH_POINT, &point, sizeof(point)), 0);
	arena = hwcnt_fw_arena(bare.context, point.place.arena);
	watched.snapshot = (void *)(arena + point.place.offset);
	rule.flags = HWCNT_RULE_EGRESS;
	doomed_rule = bare_create_rule(rule);
	add_many_rules();

	receive();
	take_turn = destroy_rule_and_look;
	virtual_sleep_us(promised_us());
	assert_null(take_turn);
	assert_false(was_torn);
	assert_int_equal(watched.snapshot->values[0], 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(a_rule_is_never_older_than_promised),
		BARE_TEST(nor_is_one_that_counts_looped_back_frames),
		PACED_TEST(nor_is_a_port_counter_of_any_part),
		BARE_TEST(an_idle_device_runs_nothing),
		BARE_TEST(slow_commands_do_not_hold_a_refresh_up),
		BARE_TEST(a_rule_that_goes_in_mid_refresh_leaves_its_set_consistent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
