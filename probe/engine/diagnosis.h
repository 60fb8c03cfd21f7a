/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The parts that the inference has blamed. */
#ifndef HWCNT_PROBE_DIAGNOSIS_H
#define HWCNT_PROBE_DIAGNOSIS_H

#include "paths.h"

#define MOST_FAULTS 256

struct fault {
	uint32_t *parts; /* the likeliest, and then those that the probes cannot tell from it */
	size_t part_count;
	struct counts counts[PROBE_KINDS]; /* of the flows that cross no other fault */
	double loss_when_blamed; /* of the flows that crossed no earlier fault */
	bool is_nested; /* its flows cross a later fault too, which loses far less */
	bool is_other_class; /* the job's class showed nothing */
	bool is_partial; /* only some of the flows that cross it lose */
};

struct diagnosis {
	struct fault faults[MOST_FAULTS];
	size_t fault_count;
	bool *is_explained; /* of each flow: it crosses a fault */
	bool *is_unexplained; /* of each flow: it loses too much, and crosses none */
	double needed_score;
};

#endif
