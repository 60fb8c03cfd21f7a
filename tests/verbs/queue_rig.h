/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* For the tests that move frames: an endpoint in the rig's context, and the queue counters. */
#ifndef QUEUE_RIG_H
#define QUEUE_RIG_H

#include "endpoint.h"
#include "rig.h"

#define DEPTH 8

#define QUEUE_TEST(test) cmocka_unit_test_setup_teardown(test, queue_setup, queue_teardown)

/* Their growth since the test began. */
struct queue_counts {
	uint64_t rx_buffer, cq_cqe, cq_notify, out_of_buffer, rx_pkt, tx_pkt;
};

#define assert_counts(...)                                                                 \
	do {                                                                               \
		struct queue_counts actual_ = queue_counts(), expected_ = { __VA_ARGS__ }; \
                                                                                           \
		assert_memory_equal(&actual_, &expected_, sizeof(actual_));                \
	} while (0)

#define assert_completes(endpoint, id, expected_status)         \
	do {                                                    \
		struct ibv_wc wc_ = await_completion(endpoint); \
                                                                \
		assert_int_equal(wc_.wr_id, id);                \
		assert_int_equal(wc_.status, expected_status);  \
	} while (0)

/* DEPTH deep, with a completion channel. */
extern struct endpoint near;

int queue_setup(void **state);
int queue_teardown(void **state);

struct queue_counts queue_counts(void);
/* A flow to @endpoint's QP, for the caller to destroy. */
struct ibv_flow *steer(struct endpoint *endpoint, const char *rule);
struct ibv_wc await_completion(struct endpoint *endpoint);
/* Takes all the completions of what has arrived so far, and returns how many they were. */
int drain(struct endpoint *endpoint);
enum ibv_qp_state state_of(struct endpoint *endpoint);

/* Sends from @slot, which is the request's id too. */
int send_frame(struct endpoint *endpoint, uint32_t slot, const struct frame_desc *desc,
	       unsigned int flags);
void assert_holds(const uint8_t *bytes, size_t length, const struct frame_desc *desc);

#endif
