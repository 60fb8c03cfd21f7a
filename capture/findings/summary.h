/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The sentences that head a diagnosis. */
#ifndef FINDINGS_SUMMARY_H
#define FINDINGS_SUMMARY_H

#include "failures.h"

/* Counts of connections, unless the name says otherwise. Empty when zeroed. */
struct census {
	size_t connections, failed, unpaired, unaligned, not_ecn_capable;
	size_t stalled, stalled_untimed;
	size_t in_doubt; /* it has no stall for certain, and cannot be said to have none */
	size_t vantages[VANTAGES];
	size_t may_hide_timeouts, may_be_reused;
	u64 missed_packets, damaged_packets;
	u64 stalled_ns[CAUSES];
	u64 unanswered_ns, reordering_ns; /* the stalls of those that are stuck */
	u64 silent_ns; /* of the silences that may hide timeouts */
};

void census_add(struct census *census, const struct verdict *verdict,
		const struct connection *connection, enum failure failure);
/* Once the findings are finished. */
struct phrase summarize(const struct verdict *verdict, const struct census *census);
/* Empty if that cannot be told. */
struct phrase describe_vantage(const struct census *census);

#endif
