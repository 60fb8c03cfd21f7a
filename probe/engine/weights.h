/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How many of its port's probes each flow deserves. The caller frees the result. */
#ifndef HWCNT_PROBE_WEIGHTS_H
#define HWCNT_PROBE_WEIGHTS_H

#include "inference.h"

/* So that a link which few flows cross gets as many probes as any. */
float *weigh_for_coverage(struct survey *survey, const struct paths *paths);
/* Raises the @weights of the flows that cross a suspect, or any of its alternatives. */
void weigh_suspects(struct survey *survey, const struct paths *paths,
		    const struct diagnosis *suspects, float *weights);

#endif
