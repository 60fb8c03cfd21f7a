/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What every test starts with: a fresh context, and objects that are destroyed after it. */
#ifndef RIG_H
#define RIG_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "array_size.h"
#include "flow_attr.h"
#include "verbs_util.h"
#include "wire.h"

/* For what should happen at once. Long, because an emulated machine can stall. */
#define DEADLINE_MS 10000

#define CACHED IBV_READ_COUNTERS_ATTR_PREFER_CACHED

/* A description of a frame, in place. */
#define FRAME(...) (&(const struct frame_desc){ __VA_ARGS__ })
#define ANY_FRAME FRAME(.dst_port = 1)

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

#define assert_fails_with(call, error)          \
	do {                                    \
		errno = 0;                      \
		assert_null(call);              \
		assert_int_equal(errno, error); \
	} while (0)

/* An exact read of a set made by rig_counters(). */
#define assert_traffic(counters, packets, bytes)                           \
	do {                                                               \
		struct traffic traffic_ = read_traffic(counters, 0);       \
                                                                           \
		assert_int_equal(traffic_.values[INDEX_PACKETS], packets); \
		assert_int_equal(traffic_.values[INDEX_BYTES], bytes);     \
	} while (0)

/* The same, when every frame had the default length. */
#define assert_frames(counters, packets) \
	assert_traffic(counters, packets, (uint64_t)(packets)*FRAME_DEFAULT_LENGTH)

struct traffic {
	uint64_t values[TRAFFIC_INDEXES];
};

extern struct rig {
	struct ibv_context *context;
	struct ibv_qp *qp; /* in RESET */
	struct hwcntdv_device_attr device;
} rig;

int rig_setup(void **state);
int rig_teardown(void **state);

struct ibv_context *open_test_device(void);

/* A set that counts packets and bytes, and one with no points. */
struct ibv_counters *rig_counters(void);
struct ibv_counters *rig_empty_counters(void);

/* The attribute that @text describes (see flowcount.c), counting into @counters if not NULL. */
struct flow_attr rule_attr(const char *text, struct ibv_counters *counters);
struct ibv_flow *rig_flow(const char *text, struct ibv_counters *counters);
void rig_destroy_flow(struct ibv_flow *flow);
/* Returns how many could not be destroyed. */
int rig_destroy_flows(void);

/* Creates a flow with a set of its own, and returns the set. */
struct ibv_counters *rig_count(const char *text);

/* Tries to create a flow, and returns 0 or the errno. No flow remains. */
int creation_error(struct flow_attr *attr);
int rule_error(const char *text);

struct traffic read_traffic(struct ibv_counters *counters, uint32_t flags);

int run_cached_tests(void);
int run_checksum_tests(void);
int run_counter_tests(void);
int run_domain_tests(void);
int run_error_tests(void);
int run_hwcntdv_tests(void);
int run_limit_tests(void);
int run_object_tests(void);
int run_port_tests(void);
int run_rate_limit_tests(void);
int run_receive_tests(void);
int run_rss_tests(void);
int run_send_ex_tests(void);
int run_send_tests(void);
int run_srq_tests(void);
int run_steering_tests(void);

#endif
