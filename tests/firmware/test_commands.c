// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Chains that no provider would send. */
#include <string.h>

#include "bare.h"

#define RULE_CHAIN HWCNT_CHAIN_LENGTH(sizeof(union hwcnt_rule_buffer))

static int execute(struct hwcnt_fw_context *context, u32 privileges, struct hwcnt_desc *chain,
		   size_t length)
{
	const struct hwcnt_fw_caller caller = { .context = context, .privileges = privileges };
	int error = hwcnt_fw_execute(bare.fw, &caller, chain, length);

	assert_int_equal(chain->retval, -error);
	return error;
}

static void the_version_takes_one_descriptor(void **state)
{
	struct hwcnt_desc desc = { .opcode = 0x8000 };
	struct hwcnt_cmd_hw_ver version;

	assert_int_equal(sizeof(desc), 32);
	assert_int_equal(execute(NULL, 0, &desc, 1), 0);
	hwcnt_chain_unpack(&version, sizeof(version), &desc);
	assert_int_equal(version.minor, HWCNT_VERSION_MINOR);
}

static void a_malformed_chain_is_refused(void **state)
{
	const union hwcnt_rule_buffer rule = { .room = {} };
	struct hwcnt_desc good[RULE_CHAIN], chain[RULE_CHAIN];

	hwcnt_chain_pack(good, HWCNT_OP_CREATE_FIELD_RULE, &rule, sizeof(rule));
	for (int fault = 0; fault < 4; fault++) {
		memcpy(chain, good, sizeof(chain));
		chain[1].opcode += fault == 0;
		chain[1].reserved = fault == 1;
		chain[1].flag *= fault != 2;
		chain[RULE_CHAIN - 1].flag = fault == 3 ? HWCNT_DESC_FLAG_NEXT : 0;
		assert_int_equal(execute(bare.context, HWCNT_PRIV_RAW, chain, RULE_CHAIN), -EINVAL);
	}
	assert_int_equal(execute(bare.context, HWCNT_PRIV_RAW, good, RULE_CHAIN - 1), -EINVAL);
	assert_int_equal(execute(NULL, HWCNT_PRIV_RAW, good, RULE_CHAIN), -EINVAL);
	assert_int_equal(execute(bare.context, 0, good, RULE_CHAIN), -EPERM);
	assert_int_equal(execute(bare.context, HWCNT_PRIV_RAW, good, RULE_CHAIN), 0);
	assert_int_equal(execute(bare.context, 0, &(struct hwcnt_desc){ .opcode = 1 }, 1),
			 -EOPNOTSUPP);
}

static void a_count_cannot_exceed_its_chain(void **state)
{
	u32 set = bare_create_set().handle;
	u32 payload[] = { 6, set, set, set, set, set };

	assert_int_equal(bare_call(HWCNT_OP_READ_SETS, payload, sizeof(payload)), -EINVAL);
	payload[0] = 5;
	assert_int_equal(bare_call(HWCNT_OP_READ_SETS, payload, sizeof(payload)), 0);
}

static void a_context_reaches_only_its_own_objects(void **state)
{
	struct bare_set set = bare_create_set();
	u32 rule = bare_create_rule((struct hwcnt_rule){});
	struct hwcnt_fw_context *other;
	struct hwcnt_desc desc;

	assert_int_equal(hwcnt_fw_open(bare.fw, 1, true, &other), 0);
	hwcnt_chain_pack(&desc, HWCNT_OP_DESTROY_SET, &set.handle, sizeof(set.handle));
	assert_int_equal(execute(other, HWCNT_PRIV_RAW, &desc, 1), -EINVAL);
	hwcnt_chain_pack(&desc, HWCNT_OP_DESTROY_RULE, &rule, sizeof(rule));
	assert_int_equal(execute(other, HWCNT_PRIV_RAW, &desc, 1), -EINVAL);
	assert_null(hwcnt_fw_arena(other, 0));
	hwcnt_fw_close(other);
}

static void undo_destroys_what_was_created(void **state)
{
	struct hwcnt_desc desc = { .opcode = HWCNT_OP_CREATE_SET };

	assert_int_equal(execute(bare.context, 0, &desc, 1), 0);
	hwcnt_fw_undo(bare.context, &desc);
	assert_int_equal(bare_call(HWCNT_OP_DESTROY_SET, desc.data, sizeof(u32)), -EINVAL);
}

static void a_halted_device_fails_commands_and_kills_snapshots(void **state)
{
	struct bare_set set = bare_create_set();

	assert_true(set.snapshot->live);
	hwcnt_fw_halt(bare.fw);
	assert_false(set.snapshot->live);
	assert_int_equal(bare_try_rule(&(struct hwcnt_rule){}, &(u32){ 0 }), -EIO);
}

/* The parser's reads are checked by the sanitizers: each frame is a heap block of its own size. */
static void any_frame_is_counted_at_its_length(void **state)
{
	static const u16 ports[] = { 4789, 4791, 6081, 6635 };
	static const u8 telling[] = { 0, 4, 6, 8, 17, 41, 43, 44, 47, 50, 0x45, 0x60, 0x81, 0x88 };
	struct bare_set set = bare_create_set();
	const int frames = 200000;
	u64 bytes = 0;

	bare_create_rule((struct hwcnt_rule){ .set = set.handle });
	for (int i = 0; i < frames; i++) {
		size_t length = 1 + random_below(200);
		u8 *data = malloc(length);
		struct hwcnt_frame view;
		struct frame frame;

		frame_build(&frame, &(struct frame_desc){ .length = 200,
							  .ipv6 = random_below(2),
							  .dst_port = ports[random_below(4)] });
		for (int changes = random_below(12); changes; changes--)
			frame.data[12 + random_below(100)] = telling[random_below(sizeof(telling))];
		view = bare_frame(memcpy(data, frame.data, length), length, HWCNT_RX);
		assert_int_equal(bare_process(0, &view), HWCNT_PASS);
		free(data);
		bytes += length;
	}
	assert_int_equal(bare_packets(&set), frames);
	assert_int_equal(set.snapshot->values[1], bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BARE_TEST(the_version_takes_one_descriptor),
		BARE_TEST(a_malformed_chain_is_refused),
		BARE_TEST(a_count_cannot_exceed_its_chain),
		BARE_TEST(a_context_reaches_only_its_own_objects),
		BARE_TEST(undo_destroys_what_was_created),
		BARE_TEST(a_halted_device_fails_commands_and_kills_snapshots),
		BARE_TEST(any_frame_is_counted_at_its_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
