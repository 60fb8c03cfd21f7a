// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hwcnt_diagnosis.h"

bool next_connection(const struct evidence *evidence, size_t *index, struct connection *connection)
{
	/* Every cause and latency rests on the times. */
	if (evidence->untimed)
		return false;
	for (; *index < evidence->totals->connections; ++*index) {
		analysis_connection(evidence->analysis, *index, connection);
		if (!evidence->is_chosen || evidence->is_chosen(evidence->choice, connection))
			return true;
	}
	return false;
}

bool may_hide_timeouts(const struct connection *connection)
{
	if (connection->vantage == VANTAGE_BOTH || connection->vantage == VANTAGE_REQUESTER)
		return false;
	return connection->silences.count;
}
