/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How well a loss on one part explains the probes that crossed it. */
#ifndef HWCNT_PROBE_LIKELIHOOD_H
#define HWCNT_PROBE_LIKELIHOOD_H

#include "survey.h"

/* What a whole path may lose with no fault on it. */
#define SOUND_LOSS 1e-4
/* Less than this is no finding, however many probes show it. */
#define LEAST_LOSS 3e-4
/* A loss on every path alike is that of a lossy fabric under load, up to this. */
#define LEAST_LOSS_EVERYWHERE 1e-3

static inline double loss_of(struct counts counts)
{
	return counts.sent ? (double)counts.lost / (double)counts.sent : 0;
}

static inline struct counts with(struct counts a, struct counts b)
{
	return (struct counts){ a.sent + b.sent, a.lost + b.lost };
}

static inline struct counts without(struct counts whole, struct counts part)
{
	return (struct counts){ whole.sent - part.sent, whole.lost - part.lost };
}

/* The log of how much likelier @counts are at their own rate than at SOUND_LOSS, or 0. */
double score_of(struct counts counts);
/*
 * The same against @usual, the loss of the flows around them. 0 unless they lose several times
 * that.
 */
double excess_score(struct counts counts, double usual);
/* The score that chance gives the best of @candidates in one run of several thousand. */
double needed_score(size_t candidates);
/* The least loss that reaches @score 19 times in 20, with @sent probes. At most 1. */
double least_visible_loss(uint64_t sent, double score);

#endif
