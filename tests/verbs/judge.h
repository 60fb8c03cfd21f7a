/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kernel's own stack, in a network namespace of its own, as a judge of checksums. */
#ifndef JUDGE_H
#define JUDGE_H

#include "frame.h"

/* The source and the destination that a judged frame must have. */
#define JUDGE_IPV4 0x7f000001
#define JUDGE_IPV6 1

/* A cmocka group's setup and teardown. */
int judge_open(void **state);
int judge_close(void **state);

/*
 * Whether the stack answers, with a reset or an ICMP error, as it does only if the sums are right.
 */
bool judge_answers(const struct frame *frame, int timeout_ms);

#endif
