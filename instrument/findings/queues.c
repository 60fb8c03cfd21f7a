// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posts that failed, and receive queues that ran empty. */
#include <string.h>

#include "records/figures.h"
#include "rules.h"

/* A program that still runs may be about to post again. */
#define PATIENCE_NS MILLISECONDS(500)
/* A receiver that was without a CPU for a moment empties a deep queue more rarely than this. */
#define MESSAGES_PER_EMPTYING 100

static const struct remedy refused = {
	"post_refused", "application",
	"Check the QP's state, and the request's opcode, flags, SGEs and inline size against what the QP was created with."
};
static const struct remedy back_pressure = {
	"queue_full", "application",
	"That does no harm if the program posts the request again. A larger max_send_wr would make it rarer."
};
static const struct remedy overfilled = {
	"queue_full", "application",
	"Poll the CQ before more than max_send_wr requests are outstanding, or raise that."
};
static const struct remedy never_signalled = {
	"queue_full", "application",
	"Set IBV_SEND_SIGNALED on at least one request in every max_send_wr, and poll its completion."
};
static const struct remedy too_large = {
	"queue_full", "application",
	"Check the length of the list, and the request's SGEs and inline size: some providers refuse those with ENOMEM too."
};
static const struct remedy too_few_receives = {
	"receiver_not_ready", "application", "Keep more receives posted, or post them again sooner."
};

static bool follows(uint64_t time, uint64_t earlier)
{
	return earlier && earlier <= time;
}

/* An iWARP QP refuses posts once its peer has closed, which the program may not know yet. */
static bool is_refusal_fault(const struct qp_record *record, const struct queue_record *queue)
{
	if (!queue->refused || follows(queue->first_refused, record->stopped) ||
	    follows(queue->first_refused, record->first_flush.time))
		return false;
	return !record->identity.is_iwarp || !queue->last_completed;
}

static const struct queue_record *find_refusing_queue(const struct qp_record *record)
{
	const struct queue_record *send = &record->send, *receive = &record->receive;

	if (!is_refusal_fault(record, receive))
		return is_refusal_fault(record, send) ? send : NULL;
	if (is_refusal_fault(record, send) && send->first_refused < receive->first_refused)
		return send;
	return receive;
}

uint64_t refusal_time(const struct qp_record *record)
{
	const struct queue_record *queue = find_refusing_queue(record);

	return queue ? queue->first_refused : 0;
}

void judge_refusal(const struct evidence *evidence, const struct reported_qp *qp,
		   struct verdict *verdict)
{
	const struct queue_record *queue = find_refusing_queue(&qp->record);

	if (!queue)
		return;
	begin_verdict(verdict, qp);
	verdict->remedy = &refused;
	verdict->error = queue->first_refusal;
	verdict->weight = weigh_time(CLASS_FAILURE, evidence->report, queue->first_refused);
	say(verdict, "%s to the %s queue failed, the first %s (%s)",
	    count_of(queue->refused, "post").chars, queue == &qp->record.send ? "send" : "receive",
	    describe_moment(evidence->report, queue->first_refused).chars,
	    strerror(queue->first_refusal));
	if (queue == &qp->record.send)
		say(verdict, "%s", describe_unready(&qp->record).chars);
	if (queue->last_completed > queue->first_refused)
		say(verdict, "; the queue went on working");
	else
		verdict->severity = HWCNT_WARNING;
}

static bool has_given_up(const struct verbs_report *report, const struct reported_qp *qp)
{
	const struct queue_record *queue = &qp->record.send;

	return queue->posted == queue->posted_when_full &&
	       (qp->has_ended ||
		report_ns_between(report, queue->first_full, qp->end) > PATIENCE_NS);
}

void judge_send_queue(const struct evidence *evidence, const struct reported_qp *qp,
		      struct verdict *verdict)
{
	const struct queue_record *queue = &qp->record.send;

	if (!queue->full)
		return;
	begin_verdict(verdict, qp);
	verdict->weight = weigh_time(CLASS_QUEUE, evidence->report, queue->first_full);
	say(verdict, "%s found the send queue full, with up to %s outstanding",
	    count_of(queue->full, "post").chars,
	    count_of(queue->most_outstanding, "request").chars);
	if (queue->depth)
		say(verdict, " and max_send_wr %u", queue->depth);
	if (!has_given_up(evidence->report, qp)) {
		verdict->remedy = &back_pressure;
		return;
	}
	verdict->severity = HWCNT_WARNING;
	verdict->remedy = queue->most_outstanding < queue->depth ? &too_large : &overfilled;
	say(verdict, "; no post has succeeded since");
	if (queue->depth && queue->unsignalled_when_full >= queue->depth) {
		verdict->remedy = &never_signalled;
		say(verdict, "; none of them is signalled, so no completion will make room");
	}
}

/* The sender's verdict tells of the same fault, and of what it has cost. */
static bool has_held_up_other_end(const struct evidence *evidence, const struct reported_qp *qp)
{
	const struct reported_qp *other = other_end(evidence, qp);
	struct verdict stall = {};

	if (!other)
		return false;
	judge_stall(evidence, other, &stall);
	if (!stall.remedy)
		judge_undelivered(evidence, other, &stall);
	return stall.severity == HWCNT_WARNING;
}

static bool is_often_empty(const struct qp_record *record)
{
	return record->ran_empty * MESSAGES_PER_EMPTYING >=
	       record->tallies[OPERATION_RECEIVE].messages;
}

static bool is_over_limit(const struct evidence *evidence, const struct qp_identity *identity,
			  uint64_t packets)
{
	return packets &&
	       (double)packets >=
		       hwcnt_policy_get_limit(NULL, identity->device, identity->port,
					      too_few_receives.kind,
					      hwcnt_snapshot_get_interval_ns(evidence->difference));
}

void judge_receive_queue(const struct evidence *evidence, const struct reported_qp *qp,
			 struct verdict *verdict)
{
	const struct qp_record *record = &qp->record;
	uint64_t turned_away = port_growth(evidence, qp, "out_of_buffer");
	/*
	 * A queue is empty by design after the last message, or each time if it holds one receive.
	 */
	bool was_refilled = record->ran_empty > record->was_left_empty;
	bool is_deep = record->identity.has_srq || record->receive.most_outstanding > 1;

	if (!record->ran_empty || !are_requests_seen(record))
		return;
	if (!(was_refilled && is_deep) && !turned_away)
		return;
	if (has_held_up_other_end(evidence, qp))
		return;
	begin_verdict(verdict, qp);
	verdict->remedy = &too_few_receives;
	verdict->weight = weigh_duration(CLASS_QUEUE, record->ran_empty);
	say(verdict, "the %s ran empty %s", record->identity.has_srq ? "SRQ" : "receive queue",
	    count_of(record->ran_empty, "time").chars);
	if (!turned_away) {
		say(verdict, "; no message is known to have come while it was");
		return;
	}
	say(verdict, "; on the whole port, %s found no receive (out_of_buffer)",
	    count_of(turned_away, "packet").chars);
	if (was_refilled && is_deep && is_often_empty(record) &&
	    is_over_limit(evidence, &record->identity, turned_away))
		verdict->severity = HWCNT_WARNING;
}
