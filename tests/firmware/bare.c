// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "bare.h"

struct bare bare;

static int query_link(void *host, struct hwcnt_link *link)
{
	*link = (struct hwcnt_link){ .mtu = 1500, .enabled = true, .running = true };
	return 0;
}

static int query_link_counts(void *host, u64 counts[HWCNT_LINK_COUNTS])
{
	memcpy(counts, bare.link_counts, sizeof(bare.link_counts));
	return bare.link_error;
}

static int admit_congestion(void *host)
{
	return bare.admission;
}

static void release_frame(struct hwcnt_held *held)
{
	bare.released++;
	bare.last_released = held;
}

static bool notify(void *owner, u32 notice)
{
	return false;
}

int bare_setup(void **state)
{
	static const struct hwcnt_fw_host_ops ops = {
		.query_link = query_link,
		.query_link_counts = query_link_counts,
		.admit_congestion = admit_congestion,
		.release_frame = release_frame,
		.notify = notify,
	};
	const struct hwcnt_fw_config config = {
		.ops = &ops,
		.lanes = BARE_LANES,
		.caps = HWCNT_CAP_DROP,
	};

	bare = (struct bare){};
	random_seed();
	return hwcnt_fw_create(&config, &bare.fw) ||
	       hwcnt_fw_open(bare.fw, 0, false, &bare.context) ||
	       hwcnt_fw_queue_create(bare.fw, NULL, &bare.queue);
}

int bare_teardown(void **state)
{
	int error;

	hwcnt_fw_close(bare.context);
	error = hwcnt_fw_queue_destroy(bare.queue);
	hwcnt_fw_destroy(bare.fw);
	return error;
}

static int call(struct hwcnt_fw_queue *queue, u16 opcode, void *payload, size_t size)
{
	const struct hwcnt_fw_caller caller = { bare.context, queue,
						HWCNT_PRIV_RAW | HWCNT_PRIV_ADMIN };

	return hwcnt_fw_call(bare.fw, &caller, opcode, payload, size);
}

int bare_call(u16 opcode, void *payload, size_t size)
{
	return call(NULL, opcode, payload, size);
}

struct bare_set bare_create_set(void)
{
	struct hwcnt_cmd_attach_point point = {};
	struct hwcnt_cmd_create_set set = {};
	char *arena;

	assert_int_equal(bare_call(HWCNT_OP_CREATE_SET, &set, sizeof(set)), 0);
	point.set = set.set;
	assert_int_equal(bare_call(HWCNT_OP_ATTACH_POINT, &point, sizeof(point)), 0);
	point.index = 1;
	point.kind = HWCNT_POINT_BYTES;
	assert_int_equal(bare_call(HWCNT_OP_ATTACH_POINT, &point, sizeof(point)), 0);
	arena = hwcnt_fw_arena(bare.context, point.place.arena);
	return (struct bare_set){ set.set, (void *)(arena + point.place.offset) };
}

void bare_refresh(const struct bare_set *set)
{
	u32 one_set[] = { 1, set->handle };

	assert_int_equal(bare_call(HWCNT_OP_READ_SETS, one_set, sizeof(one_set)), 0);
}

u64 bare_packets(const struct bare_set *set)
{
	bare_refresh(set);
	return hwcnt_load(&set->snapshot->values[0]);
}

int bare_try_rule(const struct hwcnt_rule *rule, u32 *handle)
{
	union hwcnt_rule_buffer buffer;
	size_t size = hwcnt_rule_pack(&buffer, rule);
	int error = call(rule->type == HWCNT_RULE_COUNT_ONLY ? NULL : bare.queue,
			 HWCNT_OP_CREATE_FIELD_RULE, &buffer, size);

	*handle = buffer.cmd.rule;
	return error;
}

u32 bare_create_rule(struct hwcnt_rule rule)
{
	u32 handle;

	assert_int_equal(bare_try_rule(&rule, &handle), 0);
	return handle;
}

void bare_destroy(u16 opcode, u32 handle)
{
	assert_int_equal(bare_call(opcode, &handle, sizeof(handle)), 0);
}

struct hwcnt_frame bare_frame(const void *data, size_t length, enum hwcnt_direction direction)
{
	return (struct hwcnt_frame){
		.data = data,
		.linear = length,
		.captured = length,
		.length = length,
		.packets = 1,
		.bytes = length,
		.direction = direction,
	};
}

enum hwcnt_frame_verdict bare_process(u32 lane, const struct hwcnt_frame *frame)
{
	enum hwcnt_frame_verdict verdict;

	hwcnt_fw_batch_begin();
	verdict = hwcnt_fw_process(bare.fw, lane, frame);
	hwcnt_fw_batch_end();
	return verdict;
}

void bare_play(const struct frame_desc *desc, enum hwcnt_direction direction)
{
	struct hwcnt_frame described;
	struct frame frame;

	frame_build(&frame, desc);
	described = bare_frame(frame.data, frame.length, direction);
	bare_process(random_below(BARE_LANES), &described);
}

u64 bare_port_value(enum hwcnt_counter counter)
{
	struct hwcnt_cmd_counters cmd = { .port = 1 };

	assert_int_equal(bare_call(HWCNT_OP_QUERY_COUNTER, &cmd, sizeof(cmd)), 0);
	return cmd.values[counter];
}
