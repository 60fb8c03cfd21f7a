// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "congestion.h"

/* A few marks on a short connection are no congestion. */
#define FEWEST_MARKS 10
/* A few pauses fill a very short capture, and are no storm. */
#define SHORTEST_STORM_NS 1000000

static const struct remedy congested = {
	"congestion", "switch", "A queue on the path is full. Find who else sends to this receiver."
};
static const struct remedy no_cnps = {
	"cnp_missing", "peer",
	"Turn the notification point on at the receiver of the marks; see 'hwcnt cc show'."
};
static const struct remedy paused = {
	"pause_storm", "switch",
	"Follow the pauses from switch to switch, to the receiver that is slow. Have ECN mark packets before PFC pauses them."
};
static const struct remedy pausing = {
	"pause_storm", "host",
	"This host takes packets more slowly than they come. Check its PCIe link and its memory."
};

void judge_marks(struct verdict *verdict, const struct connection *connection)
{
	bool is_return = connection->return_ce_marks > connection->ce_marks &&
			 connection->counts.operations[OPERATION_READ].messages;
	u64 marks = is_return ? connection->return_ce_marks : connection->ce_marks;
	u64 cnps = is_return ? connection->return_cnps : connection->cnps;
	bool is_heavy = marks >= FEWEST_MARKS &&
			100 * (double)marks >= verdict_limit(verdict, "ecn_marked", 0) *
						       (double)connection->counts.packets;
	const struct remedy *remedy = &congested;
	struct phrase answer = phrase_format("its CNPs cannot be told");

	if (!marks && !cnps)
		return;
	if (connection->pairing) {
		remedy = cnps ? &congested : &no_cnps;
		answer = phrase_format("%s came back", count_of(cnps, "CNP").chars);
	}
	verdict_add(verdict, place_of(connection, 0), is_heavy ? HWCNT_WARNING : HWCNT_NOTE, remedy,
		    "%s %s marked as congested, and %s",
		    count_of(marks, is_return ? "read response" : "packet").chars,
		    marks == 1 ? "was" : "were", answer.chars);
}

void judge_pauses(struct verdict *verdict)
{
	const struct evidence *evidence = verdict->evidence;
	const struct traffic_totals *traffic = evidence->traffic;
	const struct pause_totals *pauses = &traffic->pauses;
	u64 end = pauses->end_ns > traffic->last_ns ? pauses->end_ns : traffic->last_ns;
	const u8 *mac = pauses->worst.sender;
	double share;

	if (pauses->worst.ns < SHORTEST_STORM_NS || !has_steady_clock(evidence))
		return;
	share = (double)pauses->worst.ns / (double)(end - traffic->first_ns);
	if (100 * share < verdict_limit(verdict, paused.kind, 0))
		return;
	verdict_add(verdict, (struct place){ .weight = pauses->worst.ns },
		    evidence->rate_bps && share >= CRITICAL_STALL ? HWCNT_CRITICAL : HWCNT_WARNING,
		    pauses->worst.direction == HWCNT_TX ? &pausing : &paused,
		    "%02x:%02x:%02x:%02x:%02x:%02x paused %s for %s of %s (%.0f%%)%s", mac[0],
		    mac[1], mac[2], mac[3], mac[4], mac[5],
		    pauses->worst.priority == PAUSE_OF_LINK ?
			    "the link" :
			    phrase_format("priority %u", pauses->worst.priority).chars,
		    format_time(pauses->worst.ns).chars, format_time(end - traffic->first_ns).chars,
		    100 * share,
		    evidence->rate_bps ? "" : ", if the link has 100 Gb/s; give its --rate");
}
