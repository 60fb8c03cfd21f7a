/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One round of probes. */
#ifndef HWCNT_PROBE_SENDING_H
#define HWCNT_PROBE_SENDING_H

#include "survey.h"

/*
 * A few of each kind on each flow that has had none, to learn whether it lives and how long it is.
 */
void send_first_probes(struct survey *survey, uint64_t duration_ns);
/* Shares each port's packets out among its flows, by @weights. */
void send_round(struct survey *survey, const float *weights, uint64_t duration_ns);
/* To pairs that have lost all their probes, if slow ports have sent too few of those to be sure. */
void send_to_doubtful_pairs(struct survey *survey, uint64_t duration_ns);

#endif
