/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The rows of "hwcnt top --fabric": each cable's rates, and its errors since the start. */
#ifndef HWCNT_TOP_CABLES_H
#define HWCNT_TOP_CABLES_H

#include "ports.h"

struct figure {
	double number; /* or UNKNOWN */
	uint32_t marks; /* enum hwcnt_value_flags */
};

struct cable {
	const struct hwcnt_port *ends[2]; /* the second may be NULL */
	size_t index;
	struct figure sent[2]; /* by each end, in bits a second */
	struct figure use; /* of the busier direction, as a fraction */
	struct figure wait; /* of the end that waits more */
	struct figure errors; /* of both ends */
	bool has_new_errors;
};

struct cables {
	struct hwcnt_snapshot *difference;
	struct cable *rows;
	size_t count;
	void *tallies; /* a tree of tsearch() */
};

/* Takes @difference over. */
void cables_update(struct cables *cables, struct hwcnt_snapshot *difference);
/* Each sorts the rows, and returns how many are worth showing. */
size_t cables_rank_worst(struct cables *cables);
size_t cables_rank_busiest(struct cables *cables);
void cables_free(struct cables *cables);

#endif
