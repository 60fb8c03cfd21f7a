// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "summary.h"
#include "stalls.h"

static void add_stalls(struct census *census, const struct verdict *verdict,
		       const struct connection *connection, enum failure failure)
{
	const struct connection_counts *counts = &connection->counts;
	u64 rewinds = rewinds_for_loss(counts) + counts->rewinds[CAUSE_RNR_NAK];
	bool may_be_reused =
		rewinds && counts->possible_reuses >= rewinds && failure != FAILURE_STUCK;
	bool lacks_resend =
		!rewinds && !failure && (counts->naks || breaks_off(verdict, connection));

	if (failure == FAILURE_MISMATCHED)
		return;
	census->may_be_reused +=
		counts->possible_reuses && !may_be_reused && failure != FAILURE_STUCK;
	if (connection->is_unaligned || may_be_reused || lacks_resend) {
		census->in_doubt++;
	} else if (counts->lacks_times) {
		census->stalled_untimed += counts->resent_packets != 0;
	} else if (failure == FAILURE_STUCK) {
		census->stalled += connection->stalled_ns != 0;
		census->unanswered_ns += connection->stalled_ns;
	} else if (rewinds_for_reordering(counts)) {
		census->stalled++;
		census->stalled_ns[CAUSE_RNR_NAK] += counts->stalled_ns[CAUSE_RNR_NAK];
		census->reordering_ns += connection->stalled_ns - counts->stalled_ns[CAUSE_RNR_NAK];
	} else {
		census->stalled += rewinds != 0;
		for (enum rewind_cause cause = 0; cause < CAUSES; cause++)
			census->stalled_ns[cause] += counts->stalled_ns[cause];
	}
}

void census_add(struct census *census, const struct verdict *verdict,
		const struct connection *connection, enum failure failure)
{
	census->connections++;
	census->failed += failure != FAILURE_NONE;
	census->unpaired += !connection->pairing && !failure;
	census->unaligned += connection->is_unaligned;
	census->not_ecn_capable +=
		connection->path.source_port && !path_is_ecn_capable(&connection->path);
	census->vantages[connection->vantage]++;
	if (!connection->is_unaligned)
		census->missed_packets += connection->counts.missed_packets;
	if (may_hide_timeouts(connection)) {
		census->silent_ns += connection->silences.ns;
		census->may_hide_timeouts++;
	}
	census->damaged_packets += connection->counts.damaged_packets;
	add_stalls(census, verdict, connection, failure);
}

static const char *qualify_total(const struct census *census)
{
	if (census->may_be_reused)
		return "perhaps ";
	return census->may_hide_timeouts || census->in_doubt ? "at least " : "";
}

static struct phrase describe_stalls(const struct census *census)
{
	u64 total = census->unanswered_ns, most = total;
	const char *reason = "requests that got no answer";

	total += census->reordering_ns;
	if (census->reordering_ns > most) {
		most = census->reordering_ns;
		reason = REORDERING_REASON;
	}
	for (enum rewind_cause cause = 0; cause < CAUSES; cause++) {
		total += census->stalled_ns[cause];
		if (census->stalled_ns[cause] > most) {
			most = census->stalled_ns[cause];
			reason = stall_reason(cause);
		}
	}
	if (!total)
		return phrase_format(
			"%s resent packets, in less time than the capture's clock shows.",
			some_connections(census->stalled, census->connections).chars);
	return phrase_format("%s lost %s%s in all, %sto %s.",
			     some_connections(census->stalled, census->connections).chars,
			     qualify_total(census), format_time(total).chars,
			     most < total ? "most of it " : "", reason);
}

static struct phrase describe_no_connection(const struct evidence *evidence, bool is_well)
{
	if (!is_well)
		return phrase_format(
			"Not all is well, though no reliable connection was followed.");
	if (evidence->totals->cut_headers)
		return phrase_format("The snap length is too short for a diagnosis.");
	return phrase_format("No reliable connection was seen.");
}

struct phrase summarize(const struct verdict *verdict, const struct census *census)
{
	const struct hwcnt_finding *worst = hwcnt_findings_get(verdict->findings, 0);
	struct phrase connections = count_of(census->connections, "connection");
	bool is_well = !worst || worst->severity == HWCNT_NOTE;

	if (verdict->evidence->traffic->is_joined)
		return phrase_format(
			"The file seems to join captures with different clocks, and so gets no diagnosis.");
	if (verdict->evidence->untimed)
		return phrase_format("The capture lacks the times that a diagnosis needs.");
	if (!census->connections)
		return describe_no_connection(verdict->evidence, is_well);
	if (census->stalled_untimed)
		return phrase_format(
			"%s lost time, but the capture's clock jumps and hides how much.",
			some_connections(census->stalled + census->stalled_untimed,
					 census->connections)
				.chars);
	if (census->stalled)
		return describe_stalls(census);
	if (census->failed)
		return phrase_format("%s failed.",
				     some_connections(census->failed, census->connections).chars);
	if (census->in_doubt)
		return phrase_format("The capture cannot tell whether %s lost time.",
				     some_connections(census->in_doubt, census->connections).chars);
	if (census->silent_ns)
		return phrase_format(
			"No resend was seen, on %s. Silences took %s, and only a capture at the requester tells a pause from a timeout.",
			connections.chars, format_time(census->silent_ns).chars);
	if (!is_well)
		return phrase_format("No resend was seen, but not all is well.");
	/* Away from the requester, a loss at either end of a connection leaves no trace. */
	if (census->vantages[VANTAGE_RESPONDER])
		return phrase_format(
			"No resend was seen, on %s. Only a capture at the requester shows a loss before the first packet or after the last.",
			connections.chars);
	if (census->vantages[VANTAGE_UNKNOWN])
		return phrase_format(
			"No time was lost to resends between the first and the last captured packet, on %s.",
			connections.chars);
	return phrase_format("No time was lost to resends, on %s.", connections.chars);
}

struct phrase describe_vantage(const struct census *census)
{
	size_t requesters = census->vantages[VANTAGE_REQUESTER];
	size_t responders = census->vantages[VANTAGE_RESPONDER];

	if (census->vantages[VANTAGE_BOTH])
		return phrase_format(
			"%s %s captured at two places.",
			some_connections(census->vantages[VANTAGE_BOTH], census->connections).chars,
			census->vantages[VANTAGE_BOTH] == 1 ? "was" : "were");
	if (requesters && responders)
		return phrase_format(
			"The capture seems to be from the requester of %s, and the responder of %zu. For those, it cannot show the requests that were lost.",
			count_of(requesters, "connection").chars, responders);
	if (requesters)
		return phrase_format(
			"The capture seems to be from the requester. It cannot show where on the path a packet was lost.");
	if (responders)
		return phrase_format(
			"The capture seems to be from the responder. It cannot show the requests that were lost, nor every timeout.");
	return phrase_format("%s", "");
}
