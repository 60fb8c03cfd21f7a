// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sets that are read together. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "bare.h"

#define SETS 200
#define READS 200
#define FRAME_LENGTH 60

static struct hwcnt_cmd_read_together *cmd;
static u32 visits[BARE_LANES];
static bool stops;

int real_run(u32 lane, void (*function)(void *argument),
	     void *argument) __asm__("__real_fw_run_between_frames");
int counted_run(u32 lane, void (*function)(void *argument),
		void *argument) __asm__("__wrap_fw_run_between_frames");

int counted_run(u32 lane, void (*function)(void *argument), void *argument)
{
	visits[lane]++;
	return real_run(lane, function, argument);
}

static void ask(const struct bare_set *set, u32 index)
{
	cmd->values[cmd->count].set = set->handle;
	cmd->values[cmd->count++].index = index;
}

/* Leaves the values in the command, and makes it ready for the next questions. */
static int read_together(void)
{
	int error = bare_call(HWCNT_OP_READ_TOGETHER, cmd,
			      sizeof(*cmd) + cmd->count * sizeof(*cmd->values));

	cmd->count = 0;
	return error;
}

static u64 read_value(const struct bare_set *set, u32 index)
{
	ask(set, index);
	assert_int_equal(read_together(), 0);
	return cmd->values[0].value;
}

static struct bare_set count_all(void)
{
	struct bare_set set = bare_create_set();

	bare_create_rule((struct hwcnt_rule){ .set = set.handle });
	return set;
}

static void receive(u32 lane)
{
	static const u8 data[FRAME_LENGTH];
	struct hwcnt_frame frame = bare_frame(data, sizeof(data), HWCNT_RX);

	bare_process(lane, &frame);
}

struct lane {
	pthread_t thread;
	u32 number;
	u64 frames;
};

static void *flood(void *argument)
{
	struct lane *lane = argument;

	for (; !hwcnt_load(&stops); hwcnt_store(&lane->frames, lane->frames + 1))
		receive(lane->number);
	return NULL;
}

/* Every other set has a point on its rule in place of the COUNT action. */
static void create_equal_sets(struct bare_set sets[SETS])
{
	for (u32 i = 0; i < SETS; i += 2) {
		struct hwcnt_cmd_attach_point point = {};

		sets[i] = count_all();
		sets[i + 1] = bare_create_set();
		point.set = sets[i + 1].handle;
		point.source = bare_create_rule((struct hwcnt_rule){});
		assert_int_equal(bare_call(HWCNT_OP_ATTACH_POINT, &point, sizeof(point)), 0);
	}
}

static void await_frame(const struct lane *lane)
{
	u64 before = hwcnt_load(&lane->frames);

	while (hwcnt_load(&lane->frames) == before)
		sched_yield();
}

static void a_frame_is_in_all_sets_or_in_none(void **state)
{
	struct lane lanes[BARE_LANES] = {};
	struct bare_set sets[SETS];
	u32 torn = 0, fallen = 0;
	u64 frames = 0;

	create_equal_sets(sets);
	for (u32 i = 0; i < BARE_LANES; i++) {
		lanes[i].number = i;
		assert_int_equal(pthread_create(&lanes[i].thread, NULL, flood, &lanes[i]), 0);
	}
	for (u32 turn = 0; turn < READS; turn++) {
		u64 earlier, packets;

		await_frame(&lanes[turn % BARE_LANES]);
		earlier = bare_packets(&sets[turn % SETS]);
		for (u32 i = 0; i < SETS; i++)
			ask(&sets[i], 0);
		ask(&sets[0], 1);
		assert_int_equal(read_together(), 0);

		packets = cmd->values[0].value;
		for (u32 i = 0; i < SETS; i++) {
			torn += cmd->values[i].value != packets;
			fallen += hwcnt_load(&sets[i].snapshot->values[0]) < cmd->values[i].value;
		}
		torn += cmd->values[SETS].value != packets * FRAME_LENGTH;
		fallen += cmd->values[turn % SETS].value < earlier;
	}
	hwcnt_store(&stops, true);
	for (u32 i = 0; i < BARE_LANES; i++) {
		pthread_join(lanes[i].thread, NULL);
		frames += lanes[i].frames;
	}

	assert_int_equal(torn, 0);
	assert_int_equal(fallen, 0);
	assert_int_equal(read_value(&sets[0], 0), frames);
}

static void assert_visits(const struct bare_set *set, u32 first, u32 second)
{
	visits[0] = visits[1] = 0;
	read_value(set, 0);
	assert_int_equal(visits[0], first);
	assert_int_equal(visits[1], second);
}

static void an_idle_lane_is_visited_only_after_a_new_rule(void **state)
{
	struct bare_set set = count_all(), unfed = bare_create_set();

	assert_visits(&unfed, 0, 0);
	assert_visits(&set, 1, 1);
	assert_visits(&set, 0, 0);
	receive(1);
	assert_visits(&set, 0, 1);
	count_all();
	assert_visits(&set, 1, 1);
}

static void a_rule_that_feeds_two_sets_counts_once_in_each(void **state)
{
	struct bare_set bound = bare_create_set(), other = bare_create_set();
	struct hwcnt_cmd_attach_point point = { .set = other.handle };

	point.source = bare_create_rule((struct hwcnt_rule){ .set = bound.handle });
	receive(0);
	assert_int_equal(bare_call(HWCNT_OP_ATTACH_POINT, &point, sizeof(point)), 0);
	receive(1);
	ask(&bound, 0);
	ask(&other, 0);
	ask(&bound, UINT32_MAX);
	assert_int_equal(read_together(), 0);
	assert_int_equal(cmd->values[0].value, 2);
	assert_int_equal(cmd->values[1].value, 1);
	assert_int_equal(cmd->values[2].value, 0);
}

static void values_and_rules_have_a_limit(void **state)
{
	struct bare_set set = bare_create_set();

	for (u32 extra = 0; extra < 2; extra++) {
		for (u32 i = 0; i < HWCNT_MAX_READ_TOGETHER + extra; i++)
			ask(&set, i);
		assert_int_equal(read_together(), extra ? -E2BIG : 0);
	}
	for (u32 i = 0; i < HWCNT_MAX_READ_TOGETHER; i++)
		bare_create_rule((struct hwcnt_rule){ .set = set.handle });
	receive(0);
	assert_int_equal(read_value(&set, 0), HWCNT_MAX_READ_TOGETHER);

	bare_create_rule((struct hwcnt_rule){ .set = set.handle });
	receive(0);
	ask(&set, 0);
	assert_int_equal(read_together(), -E2BIG);
	assert_int_equal(bare_packets(&set), 2 * HWCNT_MAX_READ_TOGETHER + 1);
}

static void what_cannot_be_read_together_is_refused(void **state)
{
	struct bare_set set = count_all();
	struct hwcnt_cmd_attach_port_point point = { .set = set.handle, .port = HWCNT_PORT };
	u32 too_short[] = { 2, 0, set.handle, 0 }, reserved[] = { 1, 1, set.handle, 0 };

	assert_int_equal(bare_call(HWCNT_OP_READ_TOGETHER, too_short, sizeof(too_short)), -EINVAL);
	assert_int_equal(bare_call(HWCNT_OP_READ_TOGETHER, reserved, sizeof(reserved)), -EINVAL);
	ask(&(struct bare_set){ .handle = set.handle + 1 }, 0);
	assert_int_equal(read_together(), -EINVAL);
	assert_int_equal(bare_call(HWCNT_OP_ATTACH_PORT_POINT, &point, sizeof(point)), 0);
	ask(&set, 0);
	assert_int_equal(read_together(), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(a_frame_is_in_all_sets_or_in_none),
		BARE_TEST(an_idle_lane_is_visited_only_after_a_new_rule),
		BARE_TEST(a_rule_that_feeds_two_sets_counts_once_in_each),
		BARE_TEST(values_and_rules_have_a_limit),
		BARE_TEST(what_cannot_be_read_together_is_refused),
	};
	int failures;

	cmd = calloc(HWCNT_MAX_CHAIN, HWCNT_DESC_DATA);
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	free(cmd);
	return failures;
}
