// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>

#include "likelihood.h"

#define MARGIN 9
#define LEAST_EXCESS 3
/* Standard deviations, for 95%. */
#define DEVIATIONS 1.645

double score_of(struct counts counts)
{
	double loss = loss_of(counts), score;

	if (loss < LEAST_LOSS)
		return 0;
	score = (double)counts.lost * log(loss / SOUND_LOSS);
	if (counts.lost < counts.sent)
		score += (double)(counts.sent - counts.lost) * log((1 - loss) / (1 - SOUND_LOSS));
	return score;
}

double excess_score(struct counts counts, double usual)
{
	double lost = (double)counts.lost, expected = (double)counts.sent * fmax(usual, SOUND_LOSS);

	if (lost <= LEAST_EXCESS * expected)
		return 0;
	return lost * log(lost / expected) - (lost - expected);
}

double needed_score(size_t candidates)
{
	return log((double)candidates + 1) + MARGIN;
}

double least_visible_loss(uint64_t sent, double score)
{
	struct counts counts = { sent, 1 };
	double root;

	while (counts.lost < sent && score_of(counts) < score)
		counts.lost += 1 + counts.lost / 50;
	/* A Poisson count's square root has a deviation of one half. */
	root = sqrt((double)counts.lost) + DEVIATIONS / 2;
	return sent ? fmin(root * root / (double)sent, 1) : 1;
}
