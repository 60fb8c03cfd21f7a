/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds the fewest parts that explain the loss. It blames the part with the best score, sets its
 * flows aside, and goes on. A part whose flows do not all lose alike is not the one.
 */
#ifndef HWCNT_PROBE_INFERENCE_H
#define HWCNT_PROBE_INFERENCE_H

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

/* A part is blamed from @share of the score that a finding needs. Less than 1 gives suspects. */
void diagnose(struct survey *survey, const struct paths *paths, double share,
	      struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
