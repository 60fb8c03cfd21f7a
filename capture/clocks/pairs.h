/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which files or lanes saw the same packets, and not just equal ones. */
#ifndef CLOCKS_PAIRS_H
#define CLOCKS_PAIRS_H

#include "sampler.h"

struct pair {
	u32 a, b;
	size_t matches;
	bool fits; /* or else no clock explains what they share */
	bool is_firm; /* they share much of the smaller */
	struct clock_map map; /* from b's clock to a's */
	u64 longest_delay_ns;
};

struct pairs {
	struct pair *all; /* the most matches first; for free() */
	size_t count;
};

/* @samples are folded, and their owners index @extents. Returns false if memory runs out. */
bool pairs_find(const struct sample *samples, size_t count, const struct extent *extents,
		struct pairs *pairs);
/* Whether @later starts when @earlier has ended, by their own clocks. */
bool extent_follows(const struct extent *earlier, const struct extent *later);

#endif
