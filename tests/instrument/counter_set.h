/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* For known_work --in-program: a counter set with every counter of one QP. */
#ifndef TESTS_INSTRUMENT_COUNTER_SET_H
#define TESTS_INSTRUMENT_COUNTER_SET_H

#include <stdbool.h>

#include <infiniband/verbs.h>

extern bool counts_in_program;

/* NULL unless counts_in_program. */
struct ibv_counters *attach_counters(struct ibv_qp *qp);
/* Ends the program unless @counters has the values of @words, and 0 for the rest. */
void check_counters(struct ibv_counters *counters, const char *words);

#endif
