/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A bare firmware with congestion control on a link of 10 Gb/s, in virtual time. */
#ifndef PACED_H
#define PACED_H

#include "bare.h"
#include "virtual_time.h"

#define PACED_TEST(test) cmocka_unit_test_setup_teardown(test, paced_setup, bare_teardown)

enum {
	HERE = 1,
	PEER = 2,
	QP = 17,
	PEER_QP = 33,
	UD_SEND = 0x64,
	CE = 3,
	FRAME_BYTES = 1000
};

/* A datagram from QP number @qp at HERE, as it is sent here or would arrive at PEER. */
#define DATAGRAM(qp, ...)                                           \
	ROCE(.length = FRAME_BYTES, .src_ip = HERE, .dst_ip = PEER, \
	     .bth = { UD_SEND, 0xffff, PEER_QP, 0, { 0, qp } }, __VA_ARGS__)

/* Enables every priority. No rate changes by itself until a test sets the parameters for that. */
int paced_setup(void **state);

#define TRY_SET(name, value) paced_set(HWCNT_CC_##name, value)
#define SET(name, value) assert_int_equal(TRY_SET(name, value), 0)
int paced_set(u32 number, u32 value);
#define GET(name) paced_get(HWCNT_CC_##name)
u32 paced_get(u32 number);
#define STATISTIC(name) paced_statistic(HWCNT_CC_##name)
u64 paced_statistic(u32 number);

struct hwcnt_treatment paced_play(const struct frame_desc *desc, enum hwcnt_direction direction);
enum hwcnt_frame_verdict paced_receive(const void *bytes, size_t size);
/* The CNP that PEER would send for @qp. */
struct hwcnt_treatment paced_cnp_for(u32 qp);
/* Makes QP known, and gives it a CNP. */
void paced_congest(void);
/* Returns true if the frame is held, in @held. */
bool paced_send(const struct frame_desc *desc, struct hwcnt_held *held);
/* All 0 unless QP is paced. */
struct hwcnt_cc_slot paced_slot(void);

#endif
