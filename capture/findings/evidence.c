// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hwcnt_diagnosis.h"

/* A second capture repeats requests with no NAK to ask for them. */
static void doubt_rewinds(struct connection_counts *counts)
{
	counts->possible_reuses = counts->rewinds[CAUSE_TIMEOUT] +
				  counts->rewinds[CAUSE_IMPLIED_NAK] +
				  counts->rewinds[CAUSE_UNEXPLAINED];
}

bool next_connection(const struct evidence *evidence, size_t *index, struct connection *connection)
{
	/* Every cause and latency rests on the times. */
	if (evidence->untimed)
		return false;
	for (; *index < evidence->totals->connections; ++*index) {
		analysis_connection(evidence->analysis, *index, connection);
		if (evidence->traffic->may_be_joined)
			doubt_rewinds(&connection->counts);
		if (!evidence->is_chosen || evidence->is_chosen(evidence->choice, connection))
			return true;
	}
	return false;
}

bool may_hide_timeouts(const struct connection *connection)
{
	if (shows_every_resend(connection))
		return false;
	return connection->vantage == VANTAGE_RESPONDER || connection->silences.count;
}

bool are_resends_in_doubt(const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;

	if (counts->possible_reuses || connection->mtu_mismatch)
		return true;
	/* Only the times tell a resend from a request that was overtaken. */
	if (counts->lacks_times)
		return counts->resent_packets || counts->reordered_packets;
	/* An overtaken request that crosses its NAK looks like the answer to that. */
	return counts->resent_packets && (counts->reordered_packets || counts->reordering_rewinds);
}
