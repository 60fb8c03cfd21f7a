// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>

#include "congestion.h"
#include "iwarp.h"
#include "lossy.h"
#include "stalls.h"
#include "summary.h"

static const struct remedy reordering = {
	"reordering", "switch",
	"That is normal under adaptive routing. Otherwise make the switches and bonds keep a flow to one path."
};
static const struct remedy damaged = {
	"icrc_errors", "unknown",
	"Their receiver drops them. They were damaged before the capture point, inside a switch or a host, or something there rewrites their headers."
};
static const struct remedy missed = {
	"capture_loss", "host",
	"The network delivered them. Capture with a larger buffer or a shorter snap length."
};
static const struct remedy unpaired = {
	"unpaired", "host", "Capture both directions, and start before the connections do."
};
static const struct remedy unaligned = {
	"clocks_unaligned", "unknown",
	"Replay each host's capture by itself. Captures can be aligned only by packets that they share."
};
static const struct remedy not_ecn_capable = {
	"not_ecn_capable", "host",
	"That is right if the network does not use ECN. Otherwise switches drop or pause these packets where they would mark them: check the traffic class."
};

static void judge_connection(struct verdict *verdict, const struct connection *connection,
			     struct census *census)
{
	const struct connection_counts *counts = &connection->counts;
	enum failure failure = judge_failure(verdict, connection);

	if (failure == FAILURE_NONE || failure == FAILURE_REFUSED)
		judge_losses(verdict, connection);
	if (failure == FAILURE_NONE)
		judge_end(verdict, connection);
	judge_receiver(verdict, connection);
	judge_marks(verdict, connection);
	if (counts->reordered_packets && !connection->is_unaligned && !connection->mtu_mismatch &&
	    (failure == FAILURE_STUCK || !rewinds_for_reordering(counts)))
		verdict_add(verdict, place_of(connection, 0), HWCNT_NOTE, &reordering,
			    "later packets overtook %s%s",
			    are_resends_in_doubt(connection) ? "about " : "",
			    count_of(counts->reordered_packets, "packet").chars);
	census_add(census, verdict, connection, failure);
}

static void judge_damage(struct verdict *verdict, const struct census *census)
{
	const struct evidence *evidence = verdict->evidence;
	u64 packets = evidence->damaged ?: census->damaged_packets;
	bool is_more = !evidence->damaged && evidence->totals->has_unchecked_icrcs;

	if (packets)
		verdict_add(verdict, (struct place){ .weight = UINT64_MAX }, HWCNT_WARNING,
			    &damaged, "%s%s had a wrong ICRC", is_more ? "at least " : "",
			    count_of(packets, "packet").chars);
}

static void add_notes(struct verdict *verdict, const struct census *census)
{
	const struct place capture = {};

	judge_damage(verdict, census);
	if (census->missed_packets)
		verdict_add(verdict, capture, HWCNT_NOTE, &missed,
			    "the capture missed %s that the responder acknowledged",
			    count_of(census->missed_packets, "packet").chars);
	if (census->unpaired)
		verdict_add(
			verdict, capture, HWCNT_NOTE, &unpaired,
			"the responses of %s are unknown, and so are the latency and the cause of any resend",
			some_connections(census->unpaired, census->connections).chars);
	if (census->unaligned)
		verdict_add(
			verdict, capture, HWCNT_NOTE, &unaligned,
			"the packets of %s have the times of clocks that could not be aligned, so resends are not judged",
			some_connections(census->unaligned, census->connections).chars);
	if (census->not_ecn_capable)
		verdict_add(verdict, capture, HWCNT_NOTE, &not_ecn_capable,
			    "the requests of %s are not ECN-capable",
			    some_connections(census->not_ecn_capable, census->connections).chars);
}

int diagnose_captures(const struct evidence *evidence, const struct hwcnt_policy *policy,
		      struct diagnosis *diagnosis)
{
	struct verdict verdict = { evidence, policy, hwcnt_findings_new(policy, MAX_FINDINGS), 0 };
	struct connection connection;
	struct census census = {};

	diagnosis->findings = verdict.findings;
	if (!verdict.findings)
		return -ENOMEM;
	for_each_connection(evidence, index, &connection)
		judge_connection(&verdict, &connection, &census);
	if (!evidence->is_chosen) {
		for (size_t i = 0; i < evidence->totals->setups; i++)
			judge_setup(&verdict, analysis_setup(evidence->analysis, i));
		judge_iwarp(&verdict);
	}
	if (census.stalled + census.stalled_untimed > 1)
		compare_lossy_connections(&verdict);
	judge_pauses(&verdict);
	add_notes(&verdict, &census);
	if (hwcnt_findings_finish(verdict.findings, NULL))
		return -ENOMEM;
	diagnosis->summary = summarize(&verdict, &census);
	diagnosis->vantage = describe_vantage(&census);
	return 0;
}
