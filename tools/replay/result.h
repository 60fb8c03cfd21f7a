/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a replay has counted, and which of it the user wants to see. */
#ifndef HWCNT_REPLAY_RESULT_H
#define HWCNT_REPLAY_RESULT_H

#include "common/text.h"
#include "hwcnt_traffic.h"

/* Connections that have this end. */
struct choice {
	struct text address; /* or "" for any */
	u32 qp; /* or 0 for all connections */
};

struct replay_result {
	u64 frames;
	u64 untimed; /* frames */
	bool truncated;
	bool has_overflowed; /* the interface had frames that were not read */
	bool checked_icrc;
	u64 rate_bps; /* or 0 */
	const struct traffic_totals *traffic;
	struct hwcnt_cmd_counters port;
	const struct analysis *analysis;
	const struct analysis_totals *totals;

	struct choice choice;
	bool lists_all;
};

/* Whether all frames have times of one clock. */
static inline bool has_steady_clock(const struct replay_result *result)
{
	return !result->untimed && !result->traffic->clock_jumps &&
	       !result->totals->untimed_connections;
}

/* Exits if @text is neither QP nor ADDRESS/QP. */
struct choice choice_parse(const char *text);
/* Moves *@index on to the next connection that was chosen. Returns false if there is none. */
bool next_connection(const struct replay_result *result, size_t *index,
		     struct connection *connection);

#define for_each_connection(result, index, connection) \
	for (size_t index = 0; next_connection(result, &(index), connection); (index)++)

/* A LID is its number. */
struct text format_address(const union hwcnt_address *address);
/* ADDRESS/QP, with '?' for a QP that is unknown. */
struct text format_endpoint(const struct endpoint *endpoint);
/* Three digits and a unit, such as "67.2 ms". */
struct text format_time(u64 ns);

#endif
