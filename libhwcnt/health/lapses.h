/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Faults of state that came and went in a run of snapshots. No counter remembers them. */
#ifndef HWCNT_HEALTH_LAPSES_H
#define HWCNT_HEALTH_LAPSES_H

#include "subject.h"

struct lapses {
	/* It knows of no acceptance, so a deliberate change is never taken to have passed. */
	struct hwcnt_snapshot *best;
	struct hwcnt_findings *seen; /* the first of each kind and place */
	struct hwcnt_findings *latest; /* of the last snapshot */
};

/*
 * Takes over @findings, which are of @snapshot against @lapses->best. @previous is NULL for the
 * first snapshot. Returns 0 or a negative errno.
 */
int lapses_advance(struct lapses *lapses, struct hwcnt_findings *findings,
		   const struct hwcnt_snapshot *previous, const struct hwcnt_snapshot *snapshot);
/* Adds a warning for each that the last snapshot lacks, unless @findings tell of it already. */
void lapses_report(const struct lapses *lapses, struct hwcnt_findings *findings);
void lapses_free(struct lapses *lapses);

#endif
