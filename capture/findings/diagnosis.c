// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "iwarp.h"
#include "phrase.h"

/* Shares of a connection's time. */
#define WARNING_STALL 0.01
#define CRITICAL_STALL 0.5
/* A QP has at most seven retries, and so has failed or is about to. */
#define HOPELESS_RETRIES 7
/* A few marks on a short connection are no congestion. */
#define FEWEST_MARKS 10
#define REJECT_NO_LISTENER 8
#define REJECT_CONSUMER 28
#define NAK_ACCESS 0x62
/* A few pauses fill a very short capture, and are no storm. */
#define SHORTEST_STORM_NS 1000000

struct remedy {
	const char *kind;
	const char *cause;
	const char *advice;
};

#define LOSS_ADVICE \
	"Look for drops and CRC errors on that part of the path, and check PFC and ECN for RDMA's priority."

static const struct stall {
	struct remedy remedy;
	const char *reason;
	const char *rewinds;
} stalls[CAUSES] = {
	[CAUSE_SEQ_NAK] = { { "resends", "switch", LOSS_ADVICE }, "packet loss", "sequence NAK" },
	[CAUSE_RNR_NAK] = { { "receiver_not_ready", "application",
			      "Have the responder's program post more receives, and sooner, or lower its min_rnr_timer. The network is not at fault." },
			    "a receiver that was not ready",
			    "RNR NAK" },
	[CAUSE_TIMEOUT] = { { "timeouts", "switch",
			      "The end of a burst, or its answer, was lost or held up. Look for drops and pauses on the path; a lower QP timeout shortens each stall." },
			    "timeouts",
			    "timeout" },
	[CAUSE_IMPLIED_NAK] = { { "resends", "switch", LOSS_ADVICE },
				"lost read responses",
				"repeated read" },
	[CAUSE_UNEXPLAINED] = { { "resends", "switch",
				  "The capture lacks the responses that would tell why. Capture both directions, and the set-up if you can." },
				"resends of unknown cause",
				"rewind" },
};

static const struct remedy gave_up = {
	"connections_failed", "peer",
	"Check that the responder's process and QP still exist, and that its link is up."
};
static const struct remedy refused_access = {
	"access_errors", "application",
	"Check the program's keys, ranges and access flags, and when it frees its regions."
};
static const struct remedy refused_request = {
	"connections_failed", "application",
	"Check the sizes of the responder's receives, its QP's access flags and max_dest_rd_atomic, and its completions."
};
static const struct remedy rejected = {
	"setup_failed", "application",
	"Check that the server listens on that address and port, and why it would refuse."
};
static const struct remedy unanswered = {
	"setup_failed", "peer",
	"Check that the server's RDMA device has that address, and that UDP port 4791 is open both ways."
};
static const struct remedy congested = {
	"congestion", "switch", "A queue on the path is full. Find who else sends to this receiver."
};
static const struct remedy no_cnps = {
	"cnp_missing", "peer",
	"Turn the notification point on at the receiver of the marks; see 'hwcnt cc show'."
};
static const struct remedy reordering = {
	"reordering", "switch",
	"That is normal under adaptive routing. Otherwise make the switches and bonds keep a flow to one path."
};
static const struct remedy missed = {
	"capture_loss", "host",
	"The network delivered them. Capture with a larger buffer or a shorter snap length."
};
static const struct remedy unpaired = {
	"unpaired", "host", "Capture both directions, and start before the connections do."
};

static const struct remedy paused = {
	"pause_storm", "switch",
	"Follow the pauses from switch to switch, to the receiver that is slow. Have ECN mark packets before PFC pauses them."
};
static const struct remedy pausing = {
	"pause_storm", "host",
	"This host takes packets more slowly than they come. Check its PCIe link and its memory."
};

struct findings {
	struct hwcnt_findings *all;
	const struct hwcnt_policy *policy;
	size_t added;
};

/* Where a finding is, and how much time it cost. */
struct place {
	const struct endpoint *requester; /* NULL for the whole capture */
	const struct endpoint *responder;
	u64 weight;
};

__attribute__((format(printf, 5, 6))) static void add(struct findings *findings, struct place place,
						      enum hwcnt_severity severity,
						      const struct remedy *remedy,
						      const char *format, ...)
{
	struct hwcnt_finding finding = { .severity = severity,
					 .kind = remedy->kind,
					 .cause = remedy->cause,
					 .advice = remedy->advice,
					 .subject = HWCNT_SUBJECT_CONNECTION,
					 .instance = findings->added++,
					 .weight = place.weight };
	struct phrase text, requester, responder;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text.chars, sizeof(text.chars), format, arguments);
	va_end(arguments);
	finding.text = text.chars;
	if (place.requester) {
		requester = format_address(&place.requester->address);
		responder = format_address(&place.responder->address);
		finding.requester = (struct hwcnt_endpoint){ requester.chars, place.requester->qp };
		finding.responder = (struct hwcnt_endpoint){ responder.chars, place.responder->qp };
	}
	hwcnt_findings_add(findings->all, &finding, sizeof(finding));
}

static double limit_of(const struct findings *findings, const char *name, u64 duration_ns)
{
	return hwcnt_policy_get_limit(findings->policy, NULL, HWCNT_NO_PORT, name, duration_ns);
}

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static struct phrase describe_losses(const struct connection_counts *counts,
				     enum rewind_cause cause)
{
	if (cause == CAUSE_RNR_NAK || cause == CAUSE_UNEXPLAINED ||
	    !(counts->lost_before + counts->lost_after))
		return phrase_format("%s", "");
	if (!counts->lost_before || !counts->lost_after)
		return phrase_format("; the loss is %s the capture point",
				     counts->lost_before ? "before" : "after");
	return phrase_format("; %llu losses are before the capture point, and %llu after",
			     counts->lost_before, counts->lost_after);
}

static void judge_stall(struct findings *findings, const struct connection *connection,
			enum rewind_cause cause)
{
	const struct connection_counts *counts = &connection->counts;
	const struct stall *stall = &stalls[cause];
	u64 duration = connection->last_ns - connection->first_ns, ns = counts->stalled_ns[cause];
	double share = duration ? (double)ns / (double)duration : 0;
	enum hwcnt_severity severity = HWCNT_NOTE;
	const char *about = counts->lacks_times ? "about " : "";
	struct phrase lost =
		phrase_format("%s%s of %s (%.0f%%)", counts->lacks_stall ? "at least " : "",
			      format_time(ns).chars, format_time(duration).chars, 100 * share);

	if (share >= WARNING_STALL || counts->lacks_times ||
	    (double)counts->rewinds[cause] >= limit_of(findings, stall->remedy.kind, duration))
		severity = share >= CRITICAL_STALL ? HWCNT_CRITICAL : HWCNT_WARNING;
	add(findings, (struct place){ &connection->requester, &connection->responder, ns },
	    severity, &stall->remedy,
	    "lost %s to %s: %s%llu %s%s, and %s%llu packet%s resent in all%s",
	    counts->lacks_times ? "an unknown time" : lost.chars, stall->reason, about,
	    counts->rewinds[cause], stall->rewinds, plural(counts->rewinds[cause]), about,
	    counts->resent_packets, plural(counts->resent_packets),
	    describe_losses(counts, cause).chars);
}

static void judge_congestion(struct findings *findings, const struct connection *connection)
{
	bool is_return = connection->return_ce_marks > connection->ce_marks &&
			 connection->counts.operations[OPERATION_READ].messages;
	u64 marks = is_return ? connection->return_ce_marks : connection->ce_marks;
	u64 cnps = is_return ? connection->return_cnps : connection->cnps;
	bool is_heavy = marks >= FEWEST_MARKS &&
			100 * (double)marks >= limit_of(findings, "ecn_marked", 0) *
						       (double)connection->counts.packets;

	if (!marks && !cnps)
		return;
	add(findings, (struct place){ &connection->requester, &connection->responder, 0 },
	    is_heavy ? HWCNT_WARNING : HWCNT_NOTE,
	    connection->pairing && !cnps ? &no_cnps : &congested,
	    "%llu %s were marked as congested, and %s", marks,
	    is_return ? "read responses" : "packets",
	    connection->pairing ? phrase_format("%llu CNPs came back", cnps).chars :
				  "its CNPs cannot be told");
}

static void judge_connection(struct findings *findings, const struct connection *connection)
{
	const struct endpoint *requester = &connection->requester,
			      *responder = &connection->responder;

	if (connection->fatal_nak)
		add(findings, (struct place){ requester, responder, UINT64_MAX }, HWCNT_CRITICAL,
		    connection->fatal_nak == NAK_ACCESS ? &refused_access : &refused_request,
		    "the responder refused a request%s (NAK %#x), which ends the connection",
		    connection->fatal_nak == NAK_ACCESS ? " for lack of access" : "",
		    connection->fatal_nak);
	if (connection->pairing && connection->unanswered_retries >= HOPELESS_RETRIES)
		add(findings, (struct place){ requester, responder, UINT64_MAX }, HWCNT_CRITICAL,
		    &gave_up, "the responder stopped answering: %u retries in a row got nothing",
		    connection->unanswered_retries);
	for (enum rewind_cause cause = 0; cause < CAUSES; cause++)
		if (connection->counts.rewinds[cause])
			judge_stall(findings, connection, cause);
	judge_congestion(findings, connection);
	if (connection->counts.reordered_packets)
		add(findings, (struct place){ requester, responder, 0 }, HWCNT_NOTE, &reordering,
		    "%s%llu packets were overtaken by later ones",
		    connection->counts.lacks_times ? "about " : "",
		    connection->counts.reordered_packets);
}

static void judge_setup(struct findings *findings, const struct setup *setup)
{
	const char *why = setup->reject_reason == REJECT_NO_LISTENER ? ": nobody listens" :
			  setup->reject_reason == REJECT_CONSUMER    ? ": the program refused" :
								       "";
	unsigned int port = setup->service_id & 0xffff;

	if (setup->outcome == SETUP_REJECTED)
		add(findings, (struct place){ &setup->active, &setup->passive, 0 }, HWCNT_WARNING,
		    &rejected, "the request to connect to port %u was rejected, with reason %u%s",
		    port, setup->reject_reason, why);
	/* A single request may just be the last thing that was captured. */
	else if (setup->outcome == SETUP_UNANSWERED)
		add(findings, (struct place){ &setup->active, &setup->passive, 0 },
		    setup->requests > 1 ? HWCNT_WARNING : HWCNT_NOTE, &unanswered,
		    "%u requests to connect to port %u got no answer", setup->requests, port);
}

static void judge_pauses(struct findings *findings, const struct evidence *evidence)
{
	const struct traffic_totals *traffic = evidence->traffic;
	const struct pause_totals *pauses = &traffic->pauses;
	u64 end = pauses->end_ns > traffic->last_ns ? pauses->end_ns : traffic->last_ns;
	const u8 *mac = pauses->worst.sender;
	double share;

	if (pauses->worst.ns < SHORTEST_STORM_NS || !has_steady_clock(evidence))
		return;
	share = (double)pauses->worst.ns / (double)(end - traffic->first_ns);
	if (100 * share < limit_of(findings, paused.kind, 0))
		return;
	add(findings, (struct place){ .weight = pauses->worst.ns },
	    evidence->rate_bps && share >= CRITICAL_STALL ? HWCNT_CRITICAL : HWCNT_WARNING,
	    pauses->worst.direction == HWCNT_TX ? &pausing : &paused,
	    "%02x:%02x:%02x:%02x:%02x:%02x paused %s for %s of %s (%.0f%%)%s", mac[0], mac[1],
	    mac[2], mac[3], mac[4], mac[5],
	    pauses->worst.priority == PAUSE_OF_LINK ?
		    "the link" :
		    phrase_format("priority %u", pauses->worst.priority).chars,
	    format_time(pauses->worst.ns).chars, format_time(end - traffic->first_ns).chars,
	    100 * share, evidence->rate_bps ? "" : ", if the link has 100 Gb/s; give its --rate");
}

struct census {
	size_t connections, stalled, unpaired, stalled_untimed;
	u64 missed_packets;
	u64 stalled_ns[CAUSES];
};

static struct phrase summarize(const struct evidence *evidence, const struct census *census,
			       const struct findings *findings)
{
	const struct hwcnt_finding *worst_finding = hwcnt_findings_get(findings->all, 0);
	enum rewind_cause worst = 0;
	u64 total = 0;

	for (enum rewind_cause cause = 0; cause < CAUSES; cause++) {
		total += census->stalled_ns[cause];
		if (census->stalled_ns[cause] > census->stalled_ns[worst])
			worst = cause;
	}
	if (evidence->untimed)
		return phrase_format("The capture lacks the times that a diagnosis needs.");
	if (census->stalled_untimed)
		return phrase_format(
			"%zu of %zu connections lost time, but the capture's clock jumps and hides how much.",
			census->stalled + census->stalled_untimed, census->connections);
	if (total)
		return phrase_format("%zu of %zu connections lost %s in all, %sto %s.",
				     census->stalled, census->connections, format_time(total).chars,
				     census->stalled_ns[worst] < total ? "most of it " : "",
				     stalls[worst].reason);
	if (worst_finding && worst_finding->severity != HWCNT_NOTE)
		return phrase_format("No time was lost to resends, but not all is well.");
	if (!census->connections && evidence->totals->cut_headers)
		return phrase_format("The snap length is too short for a diagnosis.");
	if (!census->connections)
		return phrase_format("No reliable connection was seen.");
	return phrase_format("No time was lost to resends, on %zu connection%s.",
			     census->connections, plural(census->connections));
}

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

int diagnose(const struct evidence *evidence, const struct hwcnt_policy *policy,
	     struct diagnosis *diagnosis)
{
	struct findings findings = { .all = hwcnt_findings_new(policy, MAX_FINDINGS),
				     .policy = policy };
	struct connection connection;
	struct census census = {};

	diagnosis->findings = findings.all;
	if (!findings.all)
		return -ENOMEM;
	for_each_connection(evidence, index, &connection) {
		judge_connection(&findings, &connection);
		census.connections++;
		census.stalled += connection.stalled_ns != 0;
		census.stalled_untimed +=
			connection.counts.lacks_times && connection.counts.resent_packets;
		census.unpaired += !connection.pairing;
		census.missed_packets += connection.counts.missed_packets;
		for (enum rewind_cause cause = 0; cause < CAUSES; cause++)
			census.stalled_ns[cause] += connection.counts.stalled_ns[cause];
	}
	for (size_t i = 0; i < evidence->totals->setups && !evidence->is_chosen; i++)
		judge_setup(&findings, analysis_setup(evidence->analysis, i));
	if (!evidence->is_chosen)
		judge_iwarp(findings.all, &evidence->traffic->iwarp, &findings.added);
	judge_pauses(&findings, evidence);
	if (census.missed_packets)
		add(&findings, (struct place){}, HWCNT_NOTE, &missed,
		    "the capture missed %llu packets that were acknowledged",
		    census.missed_packets);
	if (census.unpaired)
		add(&findings, (struct place){}, HWCNT_NOTE, &unpaired,
		    "%zu of %zu connections are unpaired, and so have no latency and no cause for a resend",
		    census.unpaired, census.connections);
	if (hwcnt_findings_finish(findings.all, NULL))
		return -ENOMEM;
	diagnosis->summary = summarize(evidence, &census, &findings);
	return 0;
}
