// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Requests that wait for long. A request has waited only until the program last found its CQ empty,
 * or for as long as it slept on the CQ's channel. A completion that nobody polls is no stall.
 */
#include <infiniband/verbs.h>

#include "records/figures.h"
#include "rules.h"
#include "statuses/statuses.h"

/* Just below the usual ACK timeout of 67 ms. */
#define SHORTEST_STALL_NS MILLISECONDS(50)
/* A busy scheduler can hold a process up for nearly so long. */
#define SHORTEST_UNPROVEN_NS MILLISECONDS(200)
#define SHORTEST_HANG_NS MILLISECONDS(500)
/* So long a wait is a stall even if all others are like it, when the port shows why. */
#define LONG_STALL_NS MILLISECONDS(1000)
/* In multiples of the median latency. */
#define STALL_FACTOR 50
#define HANG_FACTOR 10
/* The time that a request's own data, and the data before it, may take: 1 Gb/s. */
#define NS_PER_BYTE 8
#define FEWEST_SAMPLES 3
#define RNR_RETRY_FOREVER 7

const struct remedy remedy_no_receive = {
	"request_stalled", "application",
	"Have the other end post receives before this one may send."
};
static const struct remedy not_ready = {
	"request_stalled", "peer",
	"RNR NAKs mean that a peer had no receive posted. See why it was late with them."
};
static const struct remedy peer_gone = {
	"request_stalled", "peer", "Find out why the other end stopped before this one was done."
};
static const struct remedy lost = {
	"request_stalled", "unknown",
	"Packets were lost, damaged or late. Run 'hwcnt check' on both hosts, and see whether the peer is still there."
};
static const struct remedy unexplained = {
	"request_stalled", "unknown",
	"See whether the peer runs and posts receives, and run 'hwcnt check' on both hosts."
};

/* What the program did during a wait. */
enum watch {
	WATCH_POLLED,
	WATCH_SLEPT, /* so it may only have been late to read the event */
	WATCH_NONE,
};

struct stall {
	uint64_t ns;
	struct request request;
	bool is_outstanding; /* or it was, until a disconnection flushed it */
	bool was_flushed;
	enum watch watch;
};

static uint64_t median_ns(const struct verbs_report *report, const struct qp_record *record)
{
	uint64_t ticks;

	return latency_quantile(record, 0.5, &ticks) ? report_ns_between(report, 0, ticks) : 0;
}

uint64_t median_latency_ns(const struct verbs_report *report)
{
	struct qp_record all = {};

	for (size_t i = 0; i < report->qp_count; i++)
		for (unsigned int bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
			all.latencies[bucket] += report->qps[i].record.latencies[bucket];
	return median_ns(report, &all);
}

static uint64_t usual_ns(const struct evidence *evidence, const struct qp_record *record)
{
	uint64_t samples = 0;

	for (unsigned int bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
		samples += record->latencies[bucket];
	if (samples < FEWEST_SAMPLES)
		return evidence->median_ns;
	return median_ns(evidence->report, record);
}

/* For the request, behind a queue that is full of the QP's largest messages. */
static uint64_t transfer_ns(const struct qp_record *record, const struct request *request)
{
	uint64_t room = record->send.most_outstanding ? record->send.most_outstanding - 1 : 0;
	uint64_t bytes = request->length;

	for (unsigned int bucket = SIZE_BUCKETS - 1; bucket; bucket--) {
		uint64_t count =
			record->sent_sizes[bucket] < room ? record->sent_sizes[bucket] : room;

		bytes += count << (bucket - 1);
		room -= count;
	}
	return bytes * NS_PER_BYTE;
}

/* A completion that came before the CQ was armed gives no event, so the program drains it. */
static bool is_asleep(const struct cq_record *cq, const struct request *request)
{
	return cq->last_armed > cq->last_event &&
	       (cq->last_armed <= request->posted || cq->last_drained >= cq->last_armed);
}

static struct stall find_present_wait(const struct verbs_report *report,
				      const struct reported_qp *qp)
{
	const struct qp_record *record = &qp->record;
	struct stall stall = { .is_outstanding = true };
	uint64_t end = record->stopped ?: qp->end;

	/* A completion that fitted no request may have been this one's. */
	if (record->unmatched || !queue_oldest(&record->send, &stall.request) ||
	    !stall.request.posted)
		return stall;
	if (qp->send_cq.last_empty < end)
		stall.ns = report_ns_between(report, stall.request.posted, qp->send_cq.last_empty);
	else
		stall.ns = report_ns_between(report, stall.request.posted, end);
	if (stall.ns < SHORTEST_HANG_NS && is_asleep(&qp->send_cq, &stall.request)) {
		stall.ns = report_ns_between(report, stall.request.posted, end);
		stall.watch = WATCH_SLEPT;
	}
	return stall;
}

static bool is_hang(const struct stall *stall)
{
	return stall->ns >= SHORTEST_HANG_NS + stall->request.length * (uint64_t)NS_PER_BYTE;
}

/* Returns false if no wait is long enough to look at. */
static bool find_stall(const struct verbs_report *report, const struct reported_qp *qp,
		       struct stall *stall)
{
	const struct qp_record *record = &qp->record;
	const struct wait *wait = &record->longest_wait;

	if (!are_requests_seen(record))
		return false;
	*stall = find_present_wait(report, qp);
	if (is_hang(stall))
		return true;
	*stall = (struct stall){ .ns = report_ns_between(report, 0, wait->ticks),
				 .request = wait->request,
				 .is_outstanding = wait->was_flushed,
				 .was_flushed = wait->was_flushed,
				 .watch = wait->ended_in_event ? WATCH_SLEPT : WATCH_POLLED };
	if (stall->was_flushed)
		return is_hang(stall);
	return stall->ns >= SHORTEST_STALL_NS + transfer_ns(record, &stall->request);
}

static uint64_t weight_of(const struct stall *stall)
{
	return weigh_duration(stall->is_outstanding ? CLASS_WAIT : CLASS_PAST_WAIT, stall->ns);
}

uint64_t weigh_stall(const struct verbs_report *report, const struct reported_qp *qp)
{
	struct stall stall;

	return find_stall(report, qp, &stall) ? weight_of(&stall) : 0;
}

static bool is_send(const struct stall *stall)
{
	return stall->request.is_signalled && stall->request.operation == OPERATION_SEND;
}

/* Whether the other end has polled no more messages than are known to have succeeded here. */
static bool is_undelivered(const struct qp_record *record, const struct reported_qp *other)
{
	return !other->record.gaps && other->record.tallies[OPERATION_RECEIVE].messages <=
					      record->tallies[OPERATION_SEND].messages;
}

/* A program that waits for an answer may poll only its receive queue's CQ. */
static bool find_undelivered(const struct evidence *evidence, const struct reported_qp *qp,
			     struct stall *stall)
{
	const struct reported_qp *other = other_end(evidence, qp);

	if (!other || !are_requests_seen(&qp->record) || qp->record.stopped)
		return false;
	*stall = find_present_wait(evidence->report, qp);
	stall->ns = report_ns_between(evidence->report, stall->request.posted, qp->end);
	stall->watch = WATCH_NONE;
	return stall->request.posted && is_send(stall) && is_hang(stall) &&
	       is_undelivered(&qp->record, other);
}

bool has_no_receive(const struct qp_record *record)
{
	/* Disconnecting empties the queue too. */
	if (record->flushed || record->stopped || record->last_reset)
		return false;
	return !record->gaps && !record->identity.has_srq && !queue_outstanding(&record->receive);
}

static const struct remedy *choose_remedy(const struct evidence *evidence,
					  const struct reported_qp *qp, const struct stall *stall)
{
	const struct reported_qp *other = other_end(evidence, qp);
	enum operation operation = stall->request.operation;

	if (other && stall->is_outstanding) {
		if (is_send(stall) && is_undelivered(&qp->record, other) &&
		    has_no_receive(&other->record))
			return &remedy_no_receive;
		if (other->has_ended && other->end < stall->request.posted)
			return &peer_gone;
	}
	if (stall->is_outstanding && !stall->was_flushed && port_is_down(evidence, qp))
		return &remedy_port_down;
	if (port_shows_loss(evidence, qp) || port_is_down(evidence, qp))
		return &lost;
	/* A write with an immediate needs a receive too. */
	if ((operation == OPERATION_SEND || operation == OPERATION_WRITE) &&
	    port_growth(evidence, qp, "rnr_nak_received"))
		return &not_ready;
	return &unexplained;
}

/* Whether the wait is more than a process that was stopped, or had no CPU. */
static bool is_proven(const struct evidence *evidence, const struct reported_qp *qp,
		      const struct stall *stall)
{
	const struct qp_identity *identity = &qp->record.identity;
	const struct reported_qp *other = other_end(evidence, qp);

	if (stall->watch == WATCH_NONE)
		return false;
	if (stall->watch == WATCH_SLEPT)
		return stall->is_outstanding && other && is_send(stall) &&
		       is_undelivered(&qp->record, other);
	/* A software device works only while the processes run, and a card by itself. */
	return stall->is_outstanding ||
	       vendor_identify(identity->vendor_id, identity->device) != VENDOR_UNKNOWN;
}

static bool stands_out(const struct stall *stall, uint64_t usual, const struct remedy *remedy)
{
	if (remedy != &unexplained && stall->ns >= LONG_STALL_NS)
		return true;
	if (stall->is_outstanding)
		return stall->ns >= HANG_FACTOR * usual;
	/* A few RNR NAKs are common, and cost little. */
	if (remedy != &lost && stall->ns < SHORTEST_UNPROVEN_NS)
		return false;
	return stall->ns >= STALL_FACTOR * usual;
}

static void say_wait(struct verdict *verdict, const struct stall *stall, uint64_t usual)
{
	const struct reported_qp *qp = verdict->qp;
	bool is_read = stall->request.is_signalled && stall->request.operation == OPERATION_READ;
	struct phrase time = format_time(stall->ns);

	say(verdict, "%s%s ",
	    stall->request.is_signalled ? describe_request(&stall->request).chars : "a request",
	    describe_peer(is_read ? "from" : "to", &qp->record.identity).chars);
	if (!stall->is_outstanding)
		say(verdict, "waited %s before it succeeded", time.chars);
	else if (stall->was_flushed)
		say(verdict, "had waited %s when a disconnection flushed it", time.chars);
	else if (qp->has_ended)
		say(verdict, "had waited %s, and was still outstanding at the end", time.chars);
	else
		say(verdict, "has waited %s, and is still outstanding", time.chars);
	if (usual)
		say(verdict, "; half of the requests took %s or less", format_time(usual).chars);
}

static void say_reason(struct verdict *verdict, const struct stall *stall)
{
	const struct qp_identity *identity = &verdict->qp->record.identity;
	bool is_rnr = verdict->remedy == &remedy_no_receive || verdict->remedy == &not_ready;

	if (verdict->remedy == &remedy_no_receive)
		say(verdict, "; the other end has no receive posted");
	if (verdict->remedy == &peer_gone)
		say(verdict, "; the other end was gone before it was posted");
	say(verdict, "%s", describe_unready(&verdict->qp->record).chars);
	if (is_rnr && stall->is_outstanding && identity->rnr_retry_count == RNR_RETRY_FOREVER)
		say(verdict, "; with rnr_retry 7 a request waits for a receive for ever");
	if (stall->watch == WATCH_NONE)
		say(verdict,
		    "; the program has not polled for it, but the other end has not received it either");
	if (verdict->severity != HWCNT_NOTE || stall->watch == WATCH_NONE)
		return;
	if (stall->watch == WATCH_SLEPT)
		say(verdict, "; the program may only have been late to read its CQ's event");
	else
		say(verdict, "; either end may only have been stopped, or without a CPU");
}

void judge_stall(const struct evidence *evidence, const struct reported_qp *qp,
		 struct verdict *verdict)
{
	const struct reported_qp *other = other_end(evidence, qp);
	const struct remedy *remedy;
	struct stall stall;
	uint64_t usual;

	if (!find_stall(evidence->report, qp, &stall) && !find_undelivered(evidence, qp, &stall))
		return;
	remedy = choose_remedy(evidence, qp, &stall);
	usual = usual_ns(evidence, &qp->record);
	if (!stands_out(&stall, usual, remedy))
		return;

	begin_verdict(verdict, qp);
	verdict->remedy = remedy;
	verdict->weight = weight_of(&stall);
	verdict->is_waiting = stall.is_outstanding;
	verdict->is_of_device = remedy == &remedy_port_down;
	if (remedy != &unexplained || is_proven(evidence, qp, &stall))
		verdict->severity = HWCNT_WARNING;
	say_wait(verdict, &stall, usual);
	say_reason(verdict, &stall);
	if (remedy == &not_ready && other && other->record.ran_empty)
		say(verdict, "; the other end's receive queue ran empty %s",
		    count_of(other->record.ran_empty, "time").chars);
	say(verdict, "%s", describe_port(evidence, qp).chars);
}
