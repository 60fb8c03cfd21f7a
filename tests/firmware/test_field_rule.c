// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The command that creates a rule. */
#include <string.h>

#include "bare.h"
#include "device/field_rule.h"

static union hwcnt_rule_buffer list;

static size_t list_size(u32 count)
{
	return sizeof(list.cmd) + count * sizeof(*list.cmd.matches);
}

static void the_fields_cover_a_layer_once(void **state)
{
	struct hwcnt_fields uses = { .reserved0 = 0x0101, .reserved1 = 1 };
	u8 *bytes = (u8 *)&uses;

	for (u32 field = 0; field < HWCNT_FIELDS; field++) {
		assert_in_range(hwcnt_field_spans[field].size, 1, HWCNT_MAX_FIELD_SIZE);
		for (u32 i = 0; i < hwcnt_field_spans[field].size; i++)
			bytes[hwcnt_field_spans[field].offset + i]++;
	}
	for (size_t i = 0; i < sizeof(uses); i++)
		assert_int_equal(bytes[i], 1);
}

static void add_random_field(struct hwcnt_rule *rule, u32 layer, u32 field)
{
	const struct hwcnt_field_span *span = &hwcnt_field_spans[field];
	u8 *value = (u8 *)&rule->value.layers[layer] + span->offset;
	u8 *mask = (u8 *)&rule->mask.layers[layer] + span->offset;

	for (u32 i = 0; i < span->size; i++) {
		value[i] = random_below(256);
		mask[i] = 1 + random_below(255);
	}
}

static void a_rule_is_read_as_it_was_packed(void **state)
{
	for (int round = 0; round < 1000; round++) {
		struct hwcnt_rule sent = {}, received = {};
		size_t size;

		sent.type = random_below(65536);
		sent.priority = random_below(65536);
		sent.flags = random_below(~0u);
		sent.set = random_below(~0u);
		sent.tag = random_below(~0u);
		for (u32 i = 0; i < HWCNT_LAYERS * HWCNT_FIELDS; i++)
			if (!random_below(1 + round % 8))
				add_random_field(&sent, i / HWCNT_FIELDS, i % HWCNT_FIELDS);
		size = hwcnt_rule_pack(&list, &sent);
		assert_int_equal(fw_read_field_rule(&list.cmd, size, &received), 0);
		assert_memory_equal(&sent, &received, sizeof(sent));
	}
}

static int try_pair(struct hwcnt_field_match first, struct hwcnt_field_match second)
{
	list.cmd.count = 2;
	list.cmd.matches[0] = first;
	list.cmd.matches[1] = second;
	return bare_call(HWCNT_OP_CREATE_FIELD_RULE, &list, list_size(2));
}

static void a_list_counts_and_is_checked(void **state)
{
	const struct hwcnt_field_match port = {
		HWCNT_FIELD_dst_port, HWCNT_OUTER, { 7 }, { 0xff, 0xff }
	};
	const struct hwcnt_field_match ttl = { .field = HWCNT_FIELD_ttl };
	struct hwcnt_field_match wide = ttl;
	struct bare_set set = bare_create_set();

	list.cmd = (struct hwcnt_cmd_create_field_rule){ .set = set.handle };
	assert_int_equal(try_pair(port, ttl), 0);

	wide.mask[1] = 1;
	assert_int_equal(try_pair(port, wide), -EINVAL);
	assert_int_equal(try_pair(ttl, port), -EINVAL);
	assert_int_equal(try_pair(port, port), -EINVAL);
	assert_int_equal(try_pair(port, (struct hwcnt_field_match){ .field = HWCNT_FIELDS }),
			 -EOPNOTSUPP);
	assert_int_equal(try_pair(port, (struct hwcnt_field_match){ .layer = HWCNT_LAYERS }),
			 -EOPNOTSUPP);
	list.cmd.matches[1] = ttl;
	assert_int_equal(bare_call(HWCNT_OP_CREATE_FIELD_RULE, &list, list_size(2) - 1), -EINVAL);
	list.cmd.flags = 1 << 29;
	assert_int_equal(try_pair(port, ttl), -EINVAL);

	bare_play(&(struct frame_desc){ .dst_port = 7 }, HWCNT_RX);
	bare_play(&(struct frame_desc){ .dst_port = 8 }, HWCNT_RX);
	assert_int_equal(bare_packets(&set), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fields_cover_a_layer_once),
		BARE_TEST(a_rule_is_read_as_it_was_packed),
		BARE_TEST(a_list_counts_and_is_checked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
