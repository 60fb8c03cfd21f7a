/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The offset and drift between two clocks, from the times at which both saw some packets. */
#ifndef CLOCKS_FIT_H
#define CLOCKS_FIT_H

#include "sampler.h"

/* A packet that two owners have. @a is of the one with the lower number. */
struct match {
	const struct sample *a, *b;
	int sign; /* 1 if it went from b to a, -1 if from a to b, and 0 if it is not to be used */
};

struct fit {
	struct clock_map map; /* from b's clock to a's */
	u64 longest_delay_ns;
	size_t scarcer; /* the matches of the rarer direction; 0 if there is only one */
	double round_trip_ns; /* the shortest. If negative, packets arrive before they are sent */
	double queueing_ns; /* the mean delay beyond the shortest */
	double wander_ns; /* with one direction: how far the shortest delay moves over time */
	double span_ns;
};

/* Sets the signs, and sorts @matches by time. */
void fit_orient(struct match *matches, size_t count);
struct fit fit_clocks(const struct match *matches, size_t count);
/* Clears the sign of those that came far sooner than the ones around them. */
void fit_drop_outliers(struct match *matches, size_t count);

#endif
