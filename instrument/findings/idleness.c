// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Waits that no signalled request shows: for a message, or behind unsignalled requests. Neither has
 * a timeout, and a program may mean to wait, so most of these are notes.
 */
#include <infiniband/verbs.h>
#include <sys/param.h>

#include "records/figures.h"
#include "rules.h"

#define SHORTEST_IDLE_NS MILLISECONDS(500)

static const struct remedy undelivered = {
	"request_stalled", "unknown",
	"Only a large message should take so long. Signal the last request and poll for it, and run 'hwcnt check' on both hosts."
};
static const struct remedy no_sender = {
	"connections_failed", "peer",
	"If the program waits for a message from it, find out why that process ended. A receive has no timeout."
};
static const struct remedy sender_is_done = {
	"program_waiting", "peer",
	"If the program waits for a message from it, compare how many each end means to send and to receive. A receive has no timeout."
};
static const struct remedy unpolled = {
	"program_waiting", "application",
	"If the program sleeps, have it poll the CQ until that is empty after each ibv_req_notify_cq(). An earlier completion need not give an event."
};
static const struct remedy no_message = {
	"program_waiting", "unknown",
	"If the job hangs, find out what the peer is doing, and compare its sends with the receives here. UC and UD do not resend a lost message."
};
static const struct remedy unsignalled = {
	"program_waiting", "unknown",
	"If the job hangs, set IBV_SEND_SIGNALED on the last request and poll for it. An unsignalled request completes only if it fails."
};

/* For how long after @since the program looked for a completion in vain. 0 if that is unknown. */
static uint64_t watched_ns(const struct verbs_report *report, const struct reported_qp *qp,
			   const struct cq_record *cq, uint64_t since)
{
	if (cq->last_armed > cq->last_event)
		return report_ns_between(report, MAX(since, cq->last_armed), qp->end);
	return report_ns_between(report, since, cq->last_empty);
}

static bool has_only_unsignalled(const struct qp_record *record)
{
	uint64_t outstanding = queue_outstanding(&record->send);

	return outstanding && queue_unconfirmed(&record->send) == outstanding;
}

static bool are_counts_whole(const struct qp_record *record)
{
	return !record->gaps && !record->unmatched && !record->stopped && !record->last_reset;
}

void judge_undelivered(const struct evidence *evidence, const struct reported_qp *qp,
		       struct verdict *verdict)
{
	const struct reported_qp *other = other_end(evidence, qp);
	const struct qp_record *record = &qp->record;
	uint64_t received, since, ns;
	bool lacks_receive;

	if (!other || record->identity.type != IBV_QPT_RC || !has_only_unsignalled(record) ||
	    !are_counts_whole(record) || !are_counts_whole(&other->record))
		return;
	received = other->record.tallies[OPERATION_RECEIVE].messages;
	if (record->send.sends <= received)
		return;
	since = MAX(record->activity.time, other->record.activity.time);
	ns = report_ns_between(evidence->report, since, MIN(qp->end, other->end));
	lacks_receive = has_no_receive(&other->record);
	/* Otherwise the messages may be in the other end's CQ. */
	if (!lacks_receive)
		ns = MIN(ns,
			 report_ns_between(evidence->report, since, other->receive_cq.last_empty));
	if (ns < SHORTEST_IDLE_NS)
		return;

	begin_verdict(verdict, qp);
	if (lacks_receive)
		verdict->remedy = &remedy_no_receive;
	else
		verdict->remedy = port_is_down(evidence, qp) ? &remedy_port_down : &undelivered;
	verdict->is_of_device = verdict->remedy == &remedy_port_down;
	verdict->weight = weigh_duration(CLASS_WAIT, ns);
	verdict->is_waiting = true;
	if (verdict->remedy != &undelivered)
		verdict->severity = HWCNT_WARNING;
	say(verdict, "%s%s had not arrived after %s",
	    count_of(record->send.sends - received, "unsignalled send").chars,
	    describe_peer("to", &record->identity).chars, format_time(ns).chars);
	if (lacks_receive)
		say(verdict, "; the other end has no receive posted");
	say(verdict, "%s", describe_port(evidence, qp).chars);
}

/* Only a note, since many programs exit without destroying their QPs, and leave receives posted. */
void judge_lost_peer(const struct evidence *evidence, const struct reported_qp *qp,
		     struct verdict *verdict)
{
	const struct reported_qp *other = other_end(evidence, qp);
	const struct qp_record *record = &qp->record;
	uint64_t ns;

	if (!other || !other->has_ended || other->record.destroyed || other->record.stopped)
		return;
	if (record->stopped || !are_requests_seen(record) || record->identity.has_srq ||
	    !queue_outstanding(&record->receive))
		return;
	ns = report_ns_between(evidence->report, other->end, qp->end);
	if (ns <= SHORTEST_IDLE_NS)
		return;
	begin_verdict(verdict, qp);
	verdict->remedy = &no_sender;
	verdict->weight = weigh_duration(CLASS_WAIT, ns);
	say(verdict,
	    "%s stayed posted for %s after the other end (%s, pid %u) ended with its process",
	    count_of(queue_outstanding(&record->receive), "receive").chars, format_time(ns).chars,
	    other->command, other->pid);
}

/* A job that hangs is killed as a whole, so the end of the other's process says nothing. */
static bool is_done(const struct reported_qp *other, const struct reported_qp *qp)
{
	return other && (other->record.destroyed || other->record.stopped) &&
	       gone_time(other) <= qp->end;
}

static void say_counts(struct verdict *verdict, const struct reported_qp *other)
{
	say(verdict, "; this end has received %s",
	    count_of(verdict->qp->record.tallies[OPERATION_RECEIVE].messages, "message").chars);
	if (!other)
		return;
	say(verdict, "; the other end (%s, pid %u) ", other->command, other->pid);
	if (are_requests_seen(&other->record))
		say(verdict, "posted %s, and ", count_of(other->record.send.sends, "send").chars);
	say(verdict, "%s",
	    is_done(other, verdict->qp) ? how_gone(other) : "made no progress either");
}

/* The messages that the other end knows to have arrived, and that this one has not polled. */
static uint64_t count_unpolled(const struct qp_record *record, const struct reported_qp *other)
{
	uint64_t received = record->tallies[OPERATION_RECEIVE].messages;

	if (!other || record->identity.type != IBV_QPT_RC || !are_counts_whole(record) ||
	    !are_counts_whole(&other->record) ||
	    other->record.tallies[OPERATION_SEND].messages <= received)
		return 0;
	return other->record.tallies[OPERATION_SEND].messages - received;
}

/* Returns false if the program has not waited for one. */
static bool judge_receives(const struct evidence *evidence, const struct reported_qp *qp,
			   uint64_t since, struct verdict *verdict)
{
	const struct reported_qp *other = other_end(evidence, qp);
	const struct qp_record *record = &qp->record;
	uint64_t ns = watched_ns(evidence->report, qp, &qp->receive_cq, since);
	uint64_t arrived = count_unpolled(record, other);

	if (ns < SHORTEST_IDLE_NS ||
	    (!record->identity.has_srq && !queue_outstanding(&record->receive)))
		return false;
	begin_verdict(verdict, qp);
	verdict->weight = weigh_duration(CLASS_WAIT, ns);
	if (arrived) {
		verdict->remedy = &unpolled;
		say(verdict,
		    "%s%s arrived, but the process has watched its CQ for %s without polling them",
		    count_of(arrived, "message").chars,
		    describe_peer("from", &record->identity).chars, format_time(ns).chars);
		return true;
	}
	verdict->remedy = is_done(other, qp) ? &sender_is_done : &no_message;
	/* This one says least. */
	if (verdict->remedy == &no_message)
		verdict->weight = weigh_duration(CLASS_PAST_WAIT, ns);
	say(verdict,
	    "the process watched its CQ for %s, but got no message%s and no other completion",
	    format_time(ns).chars, describe_peer("from", &record->identity).chars);
	if (record->state == IBV_QPS_INIT && !record->identity.is_iwarp)
		say(verdict, "; the QP is still in INIT, so it can receive nothing");
	else
		say_counts(verdict, other);
	if (has_only_unsignalled(record))
		say(verdict, "; nothing confirms its own %s",
		    count_of(queue_outstanding(&record->send), "unsignalled request").chars);
	return true;
}

static void judge_unsignalled(const struct evidence *evidence, const struct reported_qp *qp,
			      uint64_t since, struct verdict *verdict)
{
	const struct qp_record *record = &qp->record;
	uint64_t ns = report_ns_between(evidence->report, since, qp->end);
	bool is_watched = watched_ns(evidence->report, qp, &qp->send_cq, since) >= SHORTEST_IDLE_NS;

	if (!has_only_unsignalled(record) || ns < SHORTEST_IDLE_NS)
		return;
	/* A program that waits for a write to its memory makes no call. */
	if (!is_watched && !describe_port(evidence, qp).chars[0])
		return;
	begin_verdict(verdict, qp);
	verdict->remedy = &unsignalled;
	verdict->weight = weigh_duration(CLASS_WAIT, ns);
	say(verdict, "nothing confirms %s%s, and the process completed nothing for %s",
	    count_of(queue_outstanding(&record->send), "unsignalled request").chars,
	    describe_peer("to", &record->identity).chars, format_time(ns).chars);
	if (is_watched)
		say(verdict, ", though it watched their CQ");
}

void judge_idleness(const struct evidence *evidence, const struct reported_qp *qp,
		    struct verdict *verdict)
{
	const struct reported_qp *other = other_end(evidence, qp);
	const struct qp_record *record = &qp->record;
	uint64_t since = qp->process_active;
	struct verdict lost_peer = {};

	judge_lost_peer(evidence, qp, &lost_peer);
	/* A program that has closed its QP did not hang on it. */
	if (lost_peer.remedy || record->destroyed || record->stopped || failure_time(record) ||
	    !are_requests_seen(record))
		return;
	/* The target of writes and reads has nothing to complete. */
	if (is_done(other, qp))
		since = MAX(since, other->record.activity.time);
	else if (other)
		since = MAX(since, other->process_active);
	if (!judge_receives(evidence, qp, since, verdict))
		judge_unsignalled(evidence, qp, since, verdict);
	if (verdict->remedy)
		say(verdict, "%s; the program may mean to wait", describe_port(evidence, qp).chars);
}
