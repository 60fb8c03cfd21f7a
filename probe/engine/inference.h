/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Finds the fewest parts that explain the loss. It blames the part with the best score, sets its
 * flows aside, and goes on. A part whose flows do not all lose alike is not the one.
 */
#ifndef HWCNT_PROBE_INFERENCE_H
#define HWCNT_PROBE_INFERENCE_H

#include "diagnosis.h"

/* A part is blamed from @share of the score that a finding needs. Less than 1 gives suspects. */
void diagnose(struct survey *survey, const struct paths *paths, double share,
	      struct diagnosis *diagnosis);
void diagnosis_free(struct diagnosis *diagnosis);

#endif
