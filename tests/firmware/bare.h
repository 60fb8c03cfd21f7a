/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A firmware with no provider around it: one device, one context and one queue. */
#ifndef BARE_H
#define BARE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "array_size.h"
#include "frame.h"
#include "hwcnt_fw_user.h"
#include "random.h"

#define BARE_LANES 2
#define BARE_TEST(test) cmocka_unit_test_setup_teardown(test, bare_setup, bare_teardown)

struct bare_set {
	u32 handle;
	const struct hwcnt_fw_snapshot *snapshot;
};

extern struct bare {
	struct hwcnt_fw *fw;
	struct hwcnt_fw_context *context;
	struct hwcnt_fw_queue *queue;
	u64 link_counts[HWCNT_LINK_COUNTS]; /* what the host reports, */
	int link_error; /* or how it fails */
	int admission; /* of congestion control */
	size_t released;
	struct hwcnt_held *last_released;
} bare;

int bare_setup(void **state);
int bare_teardown(void **state);

/* With every privilege. Returns 0 or a negative errno. */
int bare_call(u16 opcode, void *payload, size_t size);

/* A set with packets at index 0 and bytes at index 1. */
struct bare_set bare_create_set(void);
void bare_refresh(const struct bare_set *set);
u64 bare_packets(const struct bare_set *set);

/* Names the queue if the rule's type needs one. */
int bare_try_rule(const struct hwcnt_rule *rule, u32 *handle);
u32 bare_create_rule(struct hwcnt_rule rule);
void bare_destroy(u16 opcode, u32 handle);

struct hwcnt_frame bare_frame(const void *data, size_t length, enum hwcnt_direction direction);
enum hwcnt_frame_verdict bare_process(u32 lane, const struct hwcnt_frame *frame);

#define ROCE(...) (&(const struct frame_desc){ .dst_port = ROCE_V2_PORT, __VA_ARGS__ })
void bare_play(const struct frame_desc *desc, enum hwcnt_direction direction);

#define PORT(name) bare_port_value(HWCNT_COUNTER_##name)
u64 bare_port_value(enum hwcnt_counter counter);

#endif
