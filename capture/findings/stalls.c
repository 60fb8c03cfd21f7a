// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "stalls.h"

/* No pause of a network that works lasts so long. */
#define LONGEST_PAUSE_NS 100000000

#define LOSS_ADVICE \
	"Look for drops and CRC errors on the path and at both ports, and check PFC and ECN for RDMA's priority."
#define TIMEOUT_ADVICE \
	"The end of a burst, or its answer, was lost or held up. Look for drops and pauses on the path; a lower QP timeout shortens each stall."

static const struct {
	const char *reason;
	const char *rewind;
} causes[CAUSES] = {
	[CAUSE_SEQ_NAK] = { "packet loss", "sequence NAK" },
	[CAUSE_RNR_NAK] = { "a receiver that was not ready", "RNR NAK" },
	[CAUSE_TIMEOUT] = { "timeouts", "timeout" },
	[CAUSE_IMPLIED_NAK] = { "lost responses", "implied NAK" },
	[CAUSE_UNEXPLAINED] = { "resends of unknown cause", "unexplained rewind" },
};

static const struct remedy lost = { "resends", "unknown",
				    LOSS_ADVICE
				    " Captures from both ends show where packets are lost." };
static const struct remedy lost_between = { "resends", "switch", LOSS_ADVICE };
static const struct remedy timed_out = { "timeouts", "unknown", TIMEOUT_ADVICE };
static const struct remedy timed_out_between = { "timeouts", "switch", TIMEOUT_ADVICE };
static const struct remedy unexplained = {
	"resends", "unknown",
	"The capture lacks the responses that would tell why. Capture both directions, and the set-up if you can."
};
static const struct remedy unanswered = {
	"resends", "unknown",
	"Capture both directions. If this capture has both, nothing has answered: check each QP's GID index, the route and the other end's QP number."
};
static const struct remedy out_of_order = {
	"reordering", "switch",
	"These QPs take packets only in order. Make the switches and bonds keep a flow to one path."
};
static const struct remedy hidden = {
	"timeouts", "unknown",
	"Capture at the requester, which shows whether it sent a request again or its program paused."
};
static const struct remedy broken_off = {
	"timeouts", "unknown",
	"Either its program ended, or the rest was lost before the capture point. Check the requester's completions."
};
static const struct remedy not_ready = {
	"receiver_not_ready", "application",
	"Have the responder's program post more receives, and sooner, or lower its min_rnr_timer. The network is not at fault."
};

const char *stall_reason(enum rewind_cause cause)
{
	return causes[cause].reason;
}

static bool is_selective(const struct connection_counts *counts)
{
	return 2 * counts->selective_rewinds > counts->rewinds[CAUSE_SEQ_NAK];
}

u64 rewinds_for_loss(const struct connection_counts *counts)
{
	return counts->rewinds[CAUSE_SEQ_NAK] + counts->rewinds[CAUSE_TIMEOUT] +
	       counts->rewinds[CAUSE_IMPLIED_NAK] + counts->rewinds[CAUSE_UNEXPLAINED];
}

/* A QP that resends selectively takes packets in any order, and so has lost them. */
bool rewinds_for_reordering(const struct connection_counts *counts)
{
	return 2 * counts->reordering_rewinds > rewinds_for_loss(counts) && !is_selective(counts);
}

static double share_of(const struct connection *connection, u64 ns)
{
	u64 duration = connection->last_ns - connection->first_ns;

	return duration ? (double)ns / (double)duration : 0;
}

static const char *about(const struct connection *connection)
{
	return are_resends_in_doubt(connection) ? "about " : "";
}

static struct phrase describe_time(const struct connection *connection, u64 ns)
{
	if (connection->counts.lacks_times)
		return phrase_format("an unknown time");
	return phrase_format("%s of %s (%.0f%%)", format_time(ns).chars,
			     format_time(connection->last_ns - connection->first_ns).chars,
			     100 * share_of(connection, ns));
}

static enum hwcnt_severity severity_of(const struct verdict *verdict,
				       const struct connection *connection, const char *kind,
				       u64 rewinds, u64 ns, u64 hidden_ns)
{
	const struct connection_counts *counts = &connection->counts;
	double share = share_of(connection, ns);

	/* Then the resends may be no more than a second run, or a second capture of the first. */
	if (connection->is_unaligned || counts->possible_reuses >= rewinds)
		return HWCNT_NOTE;
	if (share >= CRITICAL_STALL && !counts->possible_reuses)
		return HWCNT_CRITICAL;
	/* Silences may be the program's own, and so make nothing critical. */
	if (share_of(connection, ns + hidden_ns) >= WARNING_STALL || counts->lacks_times ||
	    (double)rewinds >=
		    verdict_limit(verdict, kind, connection->last_ns - connection->first_ns))
		return HWCNT_WARNING;
	return HWCNT_NOTE;
}

static struct phrase describe_place(const struct verdict *verdict,
				    const struct connection_counts *counts)
{
	/* They passed the capture point, and so would count as lost after it. */
	if (counts->damaged_packets && !counts->lost_requests && !counts->lost_responses)
		return phrase_format("; %s%s came to the capture point with a wrong ICRC",
				     verdict->evidence->totals->has_unchecked_icrcs ? "at least " :
										      "",
				     count_of(counts->damaged_packets, "packet").chars);
	if (counts->lost_requests && counts->lost_responses)
		return phrase_format(
			"; packets were lost between the captures both ways: %s towards the responder, and %llu on the way back",
			count_of(counts->lost_requests, "time").chars, counts->lost_responses);
	if (counts->lost_requests)
		return phrase_format(
			"; requests were lost between the captures, from the requester to the responder");
	if (counts->lost_responses)
		return phrase_format(
			"; responses were lost between the captures, from the responder to the requester");
	if (2 * counts->late_answers > counts->lost_before + counts->lost_after &&
	    !counts->rewinds[CAUSE_SEQ_NAK])
		return phrase_format(
			"; the answers are slow, and may have come too late without being lost");
	if (counts->lost_before && counts->lost_after)
		return phrase_format(
			"; packets were lost %s before the capture point, and %llu after it",
			count_of(counts->lost_before, "time").chars, counts->lost_after);
	if (counts->lost_before || counts->lost_after)
		return phrase_format("; the loss is %s the capture point",
				     counts->lost_before ? "before" : "after");
	return phrase_format("%s", "");
}

static struct phrase describe_rewinds(const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	struct phrase list = { "" };

	for (enum rewind_cause cause = 0; cause < CAUSES; cause++)
		if (cause != CAUSE_RNR_NAK && counts->rewinds[cause])
			list = phrase_format(
				"%s%s%s, ", list.chars, about(connection),
				count_of(counts->rewinds[cause], causes[cause].rewind).chars);
	return list;
}

static struct phrase describe_silences(const struct connection *connection)
{
	const struct silences *silences = &connection->silences;

	return phrase_format("%s as long as a QP's timeout took %s",
			     count_of(silences->like_timeouts, "silence").chars,
			     describe_time(connection, silences->like_timeouts_ns).chars);
}

static bool has_hidden_timeouts(const struct connection *connection)
{
	return may_hide_timeouts(connection) && connection->silences.like_timeouts;
}

/* The cause that names the fault. Loss that draws NAKs also brings some timeouts. */
static enum rewind_cause leading_cause(const struct connection_counts *counts)
{
	if (counts->rewinds[CAUSE_SEQ_NAK])
		return CAUSE_SEQ_NAK;
	if (counts->rewinds[CAUSE_IMPLIED_NAK])
		return CAUSE_IMPLIED_NAK;
	return counts->rewinds[CAUSE_TIMEOUT] ? CAUSE_TIMEOUT : CAUSE_UNEXPLAINED;
}

static const struct remedy *remedy_for(const struct connection *connection, enum rewind_cause cause)
{
	const struct connection_counts *counts = &connection->counts;
	bool is_between = counts->lost_requests || counts->lost_responses;

	if (!connection->pairing && !connection->may_have_responses && connection->retries.count &&
	    connection->obstacle.is_first_request)
		return &unanswered;
	if (cause == CAUSE_UNEXPLAINED)
		return &unexplained;
	if (cause == CAUSE_TIMEOUT)
		return is_between ? &timed_out_between : &timed_out;
	return is_between ? &lost_between : &lost;
}

const char *describe_doubt(const struct verdict *verdict, const struct connection *connection)
{
	if (!connection->counts.possible_reuses)
		return "";
	if (verdict->evidence->traffic->may_be_joined)
		return "; but the file may join two captures, or two runs with the same QPs";
	return "; but its QPs may have been used again for a new connection";
}

static void judge_rewinds(struct verdict *verdict, const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	enum rewind_cause cause = leading_cause(counts);
	const struct remedy *remedy = remedy_for(connection, cause);
	u64 ns = connection->stalled_ns - counts->stalled_ns[CAUSE_RNR_NAK];
	u64 hidden_ns = has_hidden_timeouts(connection) ? connection->silences.like_timeouts_ns : 0;
	bool is_more = (counts->lacks_stall || may_hide_timeouts(connection)) &&
		       !counts->lacks_times && !counts->possible_reuses;

	verdict_add(verdict, place_of(connection, ns + hidden_ns),
		    severity_of(verdict, connection, remedy->kind, rewinds_for_loss(counts), ns,
				hidden_ns),
		    remedy, "lost %s%s to %s: %sand %s%s resent%s in all%s%s%s%s",
		    is_more ? "at least " : "", describe_time(connection, ns).chars,
		    causes[cause].reason, describe_rewinds(connection).chars, about(connection),
		    count_of(counts->resent_packets, "packet").chars,
		    is_selective(counts) ? " selectively" : "",
		    describe_place(verdict, counts).chars, hidden_ns ? "; also, " : "",
		    hidden_ns ? describe_silences(connection).chars : "",
		    describe_doubt(verdict, connection));
}

static void judge_reordering(struct verdict *verdict, const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	u64 ns = connection->stalled_ns - counts->stalled_ns[CAUSE_RNR_NAK];
	u64 rewinds = rewinds_for_loss(counts), others = rewinds - counts->reordering_rewinds;
	struct phrase rest = { "" };

	if (others)
		rest = phrase_format("; the capture does not show that for %s",
				     count_of(others, "rewind").chars);
	verdict_add(verdict, place_of(connection, ns),
		    severity_of(verdict, connection, lost.kind, rewinds, ns, 0), &out_of_order,
		    "lost %s to " REORDERING_REASON ": %sand %s%s resent in all%s",
		    describe_time(connection, ns).chars, describe_rewinds(connection).chars,
		    about(connection), count_of(counts->resent_packets, "packet").chars,
		    rest.chars);
}

static void judge_silences(struct verdict *verdict, const struct connection *connection)
{
	verdict_add(
		verdict, place_of(connection, connection->silences.like_timeouts_ns), HWCNT_NOTE,
		&hidden,
		"%s; that is either the program's pace, or requests were lost before the capture point and sent again",
		describe_silences(connection).chars);
}

static u64 time_after_ns(const struct verdict *verdict, const struct connection *connection)
{
	u64 end_ns = verdict->evidence->traffic->last_ns;

	return end_ns > connection->last_ns ? end_ns - connection->last_ns : 0;
}

bool breaks_off(const struct verdict *verdict, const struct connection *connection)
{
	return connection->ends_within_message && !connection->counts.lacks_times &&
	       has_steady_clock(verdict->evidence) &&
	       time_after_ns(verdict, connection) > LONGEST_PAUSE_NS;
}

void judge_end(struct verdict *verdict, const struct connection *connection)
{
	if (breaks_off(verdict, connection))
		verdict_add(verdict, place_of(connection, 0), HWCNT_NOTE, &broken_off,
			    "it ends within a message, and the capture goes on for %s",
			    format_time(time_after_ns(verdict, connection)).chars);
}

void judge_losses(struct verdict *verdict, const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;

	if (connection->is_unaligned)
		return;
	if (rewinds_for_reordering(counts))
		judge_reordering(verdict, connection);
	else if (rewinds_for_loss(counts))
		judge_rewinds(verdict, connection);
	else if (has_hidden_timeouts(connection))
		judge_silences(verdict, connection);
	else if (counts->naks && !counts->rewinds[CAUSE_RNR_NAK] && !connection->fatal_nak)
		verdict_add(verdict, place_of(connection, 0), HWCNT_NOTE, &unexplained,
			    "the responder sent %s, and the capture has no resend for that",
			    count_of(counts->naks, "NAK").chars);
}

void judge_receiver(struct verdict *verdict, const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	u64 rewinds = counts->rewinds[CAUSE_RNR_NAK], ns = counts->stalled_ns[CAUSE_RNR_NAK];

	if (!rewinds)
		return;
	verdict_add(verdict, place_of(connection, ns),
		    severity_of(verdict, connection, not_ready.kind, rewinds, ns, 0), &not_ready,
		    "lost %s%s to %s: %s%s, and %s%s resent in all",
		    counts->lacks_stall && !counts->lacks_times ? "at least " : "",
		    describe_time(connection, ns).chars, causes[CAUSE_RNR_NAK].reason,
		    about(connection), count_of(rewinds, causes[CAUSE_RNR_NAK].rewind).chars,
		    about(connection), count_of(counts->resent_packets, "packet").chars);
}
