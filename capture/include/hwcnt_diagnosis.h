/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verdict on a capture: which connections lost how much time, to what, and what to try. */
#ifndef HWCNT_DIAGNOSIS_H
#define HWCNT_DIAGNOSIS_H

#include <hwcnt.h>

#include "hwcnt_traffic.h"
#include "util/phrase.h"

/* Only the worst are kept. */
#define MAX_FINDINGS 1000

/* A LID is its number. */
struct phrase format_address(const union hwcnt_address *address);

struct evidence {
	const struct analysis *analysis;
	const struct analysis_totals *totals;
	const struct traffic_totals *traffic;
	u64 untimed; /* frames */
	u64 damaged; /* packets with a wrong ICRC, if all were to be checked */
	u64 rate_bps; /* or 0 */
	/* NULL for all connections and set-ups. */
	bool (*is_chosen)(const void *choice, const struct connection *connection);
	const void *choice;
};

/* Whether all frames have times of one clock. */
static inline bool has_steady_clock(const struct evidence *evidence)
{
	return !evidence->untimed && !evidence->traffic->clock_jumps &&
	       !evidence->totals->untimed_connections;
}

/* Moves *@index on to the next connection that was chosen. Returns false if there is none. */
bool next_connection(const struct evidence *evidence, size_t *index, struct connection *connection);

#define for_each_connection(evidence, index, connection) \
	for (size_t index = 0; next_connection(evidence, &(index), connection); (index)++)

/* Whether it was captured where every resend shows. */
static inline bool shows_every_resend(const struct connection *connection)
{
	return connection->vantage == VANTAGE_REQUESTER || connection->vantage == VANTAGE_BOTH;
}

/* Whether there is reason to think that a timeout can have left no resend in the capture. */
bool may_hide_timeouts(const struct connection *connection);
/* Whether the resends and rewinds that were counted may be something else, or count twice. */
bool are_resends_in_doubt(const struct connection *connection);

struct diagnosis {
	struct hwcnt_findings *findings; /* the caller frees them */
	struct phrase summary;
	struct phrase vantage; /* where the capture seems to be from, or empty */
};

/* @policy may be NULL. Returns 0 or -ENOMEM. */
int diagnose_captures(const struct evidence *evidence, const struct hwcnt_policy *policy,
		      struct diagnosis *diagnosis);

#endif
