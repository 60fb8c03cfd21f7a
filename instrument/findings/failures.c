// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* QPs that have failed: the first error of each connection, and what is known of its cause. */
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <string.h>

#include "records/figures.h"
#include "rules.h"
#include "statuses/statuses.h"

/* The unit of a QP's timeout, which is an exponent. */
#define TIMEOUT_UNIT_NS UINT64_C(4096)
#define LARGEST_TIMEOUT 31
/* A timeout may last up to four times what was asked for. */
#define TIMEOUT_STRETCH 4
/* A program may read an event and a completion in either order, and in different threads. */
#define EVENT_SLACK_NS MILLISECONDS(2000)
/* What is seen within this time of a failure is taken to have held at the failure. */
#define RECENT_NS MILLISECONDS(10000)

const struct remedy remedy_device_failed = { "device_failed", "host",
					     "Read the kernel's log, and run 'hwcnt check'." };
const struct remedy remedy_port_down = {
	"port_down", "unknown", "Run 'hwcnt check', and look at the cable and the switch's port."
};

static const struct remedy by_status = { "connections_failed", "unknown", NULL };
static const struct remedy by_program = { "connections_failed", "application", NULL };
static const struct remedy by_peer = { "connections_failed", "peer", NULL };
static const struct remedy refused_access = { "access_errors", "application", NULL };
static const struct remedy no_receive = { "receiver_not_ready", "application", NULL };
static const struct remedy peer_gone = {
	"connections_failed", "peer",
	"Find out why the other end stopped before this one was done. The network need not be at fault."
};
static const struct remedy both_alive = {
	"connections_failed", "unknown",
	"Packets were lost between two QPs that existed, or the other had failed unnoticed or was not yet in RTR. Run 'hwcnt check', and compare the GID indexes, routes and MTUs of both ends."
};
static const struct remedy mismatched = {
	"connections_failed", "application",
	"Move both ends to RTR before either sends, each with the other's QP number as dest_qp_num, and the other's sq_psn as rq_psn."
};
static const struct remedy broken_cq = {
	"connections_failed", "unknown",
	"Usually the CQ has overrun: give it room for the requests of all its QPs, or poll it more often. Otherwise read the kernel's log."
};
static const struct remedy no_reason = {
	"connections_failed", "unknown",
	"The reason is in an asynchronous event (ibv_get_async_event), in a completion that was not polled, or at the peer. Read the peer's report and the kernel's log."
};
static const struct remedy closed = {
	"connections_failed", "unknown",
	"On iWARP an orderly close and a lost connection look alike. See how the peer ended."
};
static const struct remedy by_event = {
	"connections_failed", "unknown",
	"Read the peer's report and the kernel's log, and run 'hwcnt check'."
};
static const struct remedy access_event = {
	"access_errors", "application",
	"Compare the rkey, address and length that the peer uses with the region here."
};
static const struct remedy request_event = {
	"connections_failed", "application",
	"Compare the peer's requests with this QP's access flags, max_dest_rd_atomic and path MTU."
};
static const struct remedy cq_event = {
	"connections_failed", "application",
	"Give the CQ room for the requests of all its QPs, or poll it more often."
};

/*
 * A program flushes its QP on purpose by moving it to the error state, as rdma_disconnect() does.
 */
static bool has_unasked_flush(const struct qp_record *record)
{
	const struct failure *flush = &record->first_flush;

	if (!flush->status || (record->stopped && record->stopped <= flush->time))
		return false;
	if (!record->identity.is_iwarp)
		return true;
	/* Here rdma_disconnect() sets SQD, and any close by the peer flushes the receives. */
	return record->state != IBV_QPS_SQD && flush->queue == FAILED_IN_SEND_QUEUE;
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
	if (!a || !b)
		return a ?: b;
	return a < b ? a : b;
}

/* 0 unless the queue's CQ has failed for good, and not by the flushes of a disconnection. */
static uint64_t cq_failure_time(const struct qp_record *record, const struct queue_record *queue)
{
	if (queue->last_completed > queue->poll_failed ||
	    (record->stopped && record->stopped <= queue->poll_failed))
		return 0;
	return queue->poll_failed;
}

static uint64_t poll_failure_time(const struct qp_record *record)
{
	return earlier(cq_failure_time(record, &record->send),
		       cq_failure_time(record, &record->receive));
}

uint64_t failure_time(const struct qp_record *record)
{
	uint64_t time = earlier(record->first_error.time, record->first_event.time);

	time = earlier(time, poll_failure_time(record));
	time = earlier(time, record->device_failure.time);
	return has_unasked_flush(record) ? earlier(time, record->first_flush.time) : time;
}

static bool is_unanswered(uint32_t status)
{
	return status == IBV_WC_RETRY_EXC_ERR || status == IBV_WC_RESP_TIMEOUT_ERR;
}

static bool is_only_closed(const struct qp_record *record)
{
	return record->identity.is_iwarp && !record->first_error.status &&
	       !record->first_event.time && !poll_failure_time(record) &&
	       !record->device_failure.time;
}

/* How much a failure says of the fault. */
enum depth {
	DEPTH_CLOSED,
	DEPTH_SYMPTOM, /* no answer, an event, or only flushes */
	DEPTH_REFUSED, /* the responder's view of a bad request */
	DEPTH_REPORTED, /* by the responder, to the requester */
	DEPTH_LOCAL,
};

static enum depth depth_of(const struct qp_record *record)
{
	const struct failure *error = &record->first_error;

	if (is_only_closed(record))
		return DEPTH_CLOSED;
	if (!error->status || is_unanswered(error->status))
		return DEPTH_SYMPTOM;
	switch (error->status) {
	case IBV_WC_LOC_ACCESS_ERR:
		return DEPTH_REFUSED;
	case IBV_WC_REM_ACCESS_ERR:
	case IBV_WC_REM_INV_REQ_ERR:
	case IBV_WC_REM_OP_ERR:
	case IBV_WC_RNR_RETRY_EXC_ERR:
		return error->queue == FAILED_IN_RECEIVE_QUEUE ? DEPTH_REFUSED : DEPTH_REPORTED;
	default:
		return DEPTH_LOCAL;
	}
}

static bool was_posted_after(const struct qp_record *record, uint64_t time)
{
	return record->first_error.is_request_known && record->first_error.request.posted > time;
}

/* A requester's timeout does not end its responder, and this one has no request that could have. */
static bool has_left_unanswered(const struct verbs_report *report,
				const struct qp_record *responder,
				const struct qp_record *requester)
{
	return is_unanswered(requester->first_error.status) && !responder->first_error.status &&
	       !responder->identity.is_iwarp && !queue_outstanding(&responder->send) &&
	       report_ns_between(report, failure_time(requester), failure_time(responder)) <=
		       RECENT_NS;
}

/* A QP that had failed well before its device has a fault of its own. */
static bool has_failed_with_device(const struct verbs_report *report,
				   const struct qp_record *record)
{
	uint64_t time = record->device_failure.time;

	return time && report_ns_between(report, failure_time(record), time) <= EVENT_SLACK_NS;
}

static bool has_lost_device_first(const struct verbs_report *report, const struct qp_record *own,
				  const struct qp_record *far)
{
	return has_failed_with_device(report, own) && !has_failed_with_device(report, far) &&
	       report_ns_between(report, failure_time(far), failure_time(own)) <= EVENT_SLACK_NS;
}

/* A time is that of a poll, so the end that failed first may well be the later to tell of it. */
static bool is_origin(const struct verbs_report *report, const struct reported_qp *qp,
		      const struct reported_qp *other)
{
	const struct qp_record *own = &qp->record, *far = &other->record;
	uint64_t time = failure_time(own), far_time = failure_time(far);

	if (!far_time || has_lost_device_first(report, own, far))
		return true;
	if (has_lost_device_first(report, far, own))
		return false;
	if (has_left_unanswered(report, own, far))
		return true;
	if (has_left_unanswered(report, far, own))
		return false;
	if (depth_of(own) != depth_of(far) && !was_posted_after(own, far_time) &&
	    !was_posted_after(far, time))
		return depth_of(own) > depth_of(far);
	return time == far_time ? qp < other : time < far_time;
}

/* 0 if the timeout is unknown or infinite. */
static uint64_t retries_ns(const struct qp_identity *identity)
{
	if (!identity->timeout || identity->timeout > LARGEST_TIMEOUT)
		return 0;
	return (TIMEOUT_UNIT_NS << identity->timeout) * (identity->retry_count + 1);
}

/* 0 unless the QP has been reset, and not connected again. */
static uint64_t reset_time(const struct qp_record *record)
{
	return record->state < IBV_QPS_RTR ? record->last_reset : 0;
}

uint64_t gone_time(const struct reported_qp *qp)
{
	uint64_t time = earlier(qp->record.stopped, reset_time(&qp->record));

	return earlier(time, qp->has_ended ? qp->end : 0);
}

/* Whether retries were left when the other end went, which it could have answered otherwise. */
static bool went_first(const struct verbs_report *report, const struct qp_record *record,
		       const struct reported_qp *other)
{
	const struct failure *error = &record->first_error;
	uint64_t gone = gone_time(other), retries = retries_ns(&record->identity);

	if (!gone || report_ns_between(report, gone, error->time) <= retries / 2)
		return false;
	return !error->request.posted ||
	       report_ns_between(report, error->request.posted, gone) <= retries / 2;
}

static const struct event *find_port_event(const struct verbs_report *report,
					   const struct reported_qp *qp)
{
	for (size_t i = 0; i < report->process_count; i++) {
		const struct process_record *process = &report->processes[i].record;

		if (process->pid == qp->pid &&
		    process->first_device_event.type == IBV_EVENT_PORT_ERR &&
		    !strcmp(process->event_device, qp->record.identity.device))
			return &process->first_device_event;
	}
	return NULL;
}

/* Whether the program has read an event of a port that explains the failure. */
static bool follows_port_event(const struct verbs_report *report, const struct reported_qp *qp)
{
	const struct event *event = find_port_event(report, qp);
	uint64_t time = failure_time(&qp->record);
	uint64_t longest = TIMEOUT_STRETCH * retries_ns(&qp->record.identity) + EVENT_SLACK_NS;

	return event && is_unanswered(qp->record.first_error.status) &&
	       report_ns_between(report, time, event->time) <= EVENT_SLACK_NS &&
	       report_ns_between(report, event->time, time) <= longest;
}

static const struct remedy *remedy_for_status(uint32_t status)
{
	switch (status) {
	case IBV_WC_REM_ACCESS_ERR:
	case IBV_WC_LOC_ACCESS_ERR:
	case IBV_WC_LOC_PROT_ERR:
		return &refused_access;
	case IBV_WC_RNR_RETRY_EXC_ERR:
		return &no_receive;
	case IBV_WC_LOC_LEN_ERR:
	case IBV_WC_LOC_QP_OP_ERR:
	case IBV_WC_MW_BIND_ERR:
	case IBV_WC_REM_INV_REQ_ERR:
		return &by_program;
	case IBV_WC_REM_OP_ERR:
		return &by_peer;
	default:
		return wc_status_get(status) ? &by_status : &by_event;
	}
}

static const struct qp_event {
	enum ibv_event_type type;
	const char *text;
	const struct remedy *remedy;
} qp_events[] = {
	{ IBV_EVENT_QP_ACCESS_ERR,
	  "IBV_EVENT_QP_ACCESS_ERR: a request of the peer was refused access", &access_event },
	{ IBV_EVENT_QP_REQ_ERR, "IBV_EVENT_QP_REQ_ERR: a request of the peer was invalid",
	  &request_event },
	{ IBV_EVENT_CQ_ERR, "IBV_EVENT_CQ_ERR: its CQ failed, usually by an overrun", &cq_event },
	{ IBV_EVENT_SRQ_ERR, "IBV_EVENT_SRQ_ERR: its SRQ failed", &by_event },
	{ IBV_EVENT_QP_FATAL, "IBV_EVENT_QP_FATAL: the device put the QP into the error state",
	  &by_event },
};

static const struct qp_event *find_qp_event(const struct qp_record *record)
{
	if (!record->first_event.time)
		return NULL;
	for (size_t i = 0; i < sizeof(qp_events) / sizeof(*qp_events); i++)
		if (qp_events[i].type == record->first_event.type)
			return &qp_events[i];
	return NULL;
}

static bool has_any_success(const struct qp_record *record)
{
	for (enum operation operation = 0; operation < OPERATIONS; operation++)
		if (record->tallies[operation].messages)
			return true;
	return false;
}

/* Receives do not count, since each direction has PSNs of its own. */
static bool was_never_answered(const struct qp_record *record)
{
	for (enum operation operation = 0; operation < OPERATIONS; operation++)
		if (operation != OPERATION_RECEIVE && record->tallies[operation].messages)
			return false;
	return is_unanswered(record->first_error.status);
}

static const struct remedy *choose_remedy(const struct evidence *evidence,
					  const struct reported_qp *qp)
{
	const struct reported_qp *other = other_end(evidence, qp);
	const struct qp_event *event = find_qp_event(&qp->record);
	uint32_t status = qp->record.first_error.status;

	if (has_failed_with_device(evidence->report, &qp->record))
		return &remedy_device_failed;
	if (follows_port_event(evidence->report, qp))
		return &remedy_port_down;
	if (is_unanswered(status) && port_is_down(evidence, qp) &&
	    report_ns_between(evidence->report, qp->record.first_error.time,
			      evidence->report->now) <= RECENT_NS)
		return &remedy_port_down;
	if (was_never_answered(&qp->record) && describe_mismatch(evidence, qp).chars[0])
		return &mismatched;
	if (is_unanswered(status) && other) {
		if (went_first(evidence->report, &qp->record, other))
			return &peer_gone;
		if (!gone_time(other) || gone_time(other) > qp->record.first_error.time)
			return &both_alive;
	}
	if (status)
		return remedy_for_status(status);
	if (event)
		return event->remedy;
	if (poll_failure_time(&qp->record))
		return &broken_cq;
	return qp->record.identity.is_iwarp ? &closed : &no_reason;
}

static struct phrase describe_status(uint32_t number)
{
	const struct wc_status *status = wc_status_get(number);

	if (!status)
		return phrase_format("the unknown status %u", number);
	return phrase_format("status %u, %s (%s)", number, status->name, status->words);
}

static void say_request(struct verdict *verdict, const struct failure *failure)
{
	bool is_receive = failure->queue == FAILED_IN_RECEIVE_QUEUE;
	const char *preposition = "to";

	if (failure->is_request_known)
		say(verdict, "%s", describe_request(&failure->request).chars);
	else
		say(verdict, "a %s (wr_id 0x%" PRIx64 ")", is_receive ? "receive" : "request",
		    failure->request.wr_id);
	if (is_receive ||
	    (failure->is_request_known && failure->request.operation == OPERATION_READ))
		preposition = "from";
	say(verdict, "%s", describe_peer(preposition, &verdict->qp->record.identity).chars);
}

static void say_vendor_code(struct verdict *verdict, const struct failure *error)
{
	const struct qp_identity *identity = &verdict->qp->record.identity;
	const char *meaning;

	if (!error->vendor_error)
		return;
	meaning = vendor_code_meaning(vendor_identify(identity->vendor_id, identity->device),
				      error->status, error->vendor_error);
	say(verdict, "; the vendor's code %#x ", error->vendor_error);
	if (meaning)
		say(verdict, "usually means: %s", meaning);
	else
		say(verdict, "has no public meaning");
}

static void say_error(const struct verbs_report *report, struct verdict *verdict)
{
	const struct qp_record *record = &verdict->qp->record;
	const struct failure *error = &record->first_error;
	const struct wc_status *status = wc_status_get(error->status);

	verdict->status = error->status;
	say_request(verdict, error);
	say(verdict, " failed %s with %s", describe_moment(report, error->time).chars,
	    describe_status(error->status).chars);
	if (status)
		say(verdict, ": %s", status->meaning);
	say_vendor_code(verdict, error);
	if (is_unanswered(error->status) && !record->gaps && !has_any_success(record))
		say(verdict, "; no request of this QP had completed before");
	if (record->errors > 1)
		say(verdict, "; %s followed", count_of(record->errors - 1, "more error").chars);
	if (record->flushed)
		say(verdict, "; %s flushed", count_of(record->flushed, "other request").chars);
}

static void say_flush(const struct verbs_report *report, struct verdict *verdict)
{
	const struct failure *flush = &verdict->qp->record.first_flush;

	verdict->status = flush->status;
	say_request(verdict, flush);
	say(verdict, " ended %s with %s, ", describe_moment(report, flush->time).chars,
	    describe_status(flush->status).chars);
	if (verdict->qp->record.identity.is_iwarp)
		say(verdict, "since the connection had been closed or lost");
	else
		say(verdict, "though the program had not disconnected, and polled no other error");
}

static const char *const device_signs[] = {
	[DEVICE_SENT_EVENT] = "IBV_EVENT_DEVICE_FATAL",
	[DEVICE_GIVES_EIO] = "it answers a query with EIO",
	[DEVICE_WAS_REMOVED] = "the kernel removed it, as after a fatal error or a reset",
};

static void say_own_end(const struct verbs_report *report, struct verdict *verdict)
{
	const struct qp_record *record = &verdict->qp->record;
	const struct qp_event *event = find_qp_event(record);

	if (record->first_error.status)
		say_error(report, verdict);
	else if (has_unasked_flush(record))
		say_flush(report, verdict);
	else
		say(verdict, "the connection%s failed %s",
		    describe_peer("to", &record->identity).chars,
		    describe_moment(report, failure_time(record)).chars);
	if (poll_failure_time(record))
		say(verdict, "; polling its CQ returned an error");
	if (event)
		say(verdict, "; the program read %s", event->text);
	if (record->device_failure.time)
		say(verdict, "; the device failed%s (%s)",
		    verdict->remedy == &remedy_device_failed ? "" : " later",
		    device_signs[record->device_failure.sign]);
	if (follows_port_event(report, verdict->qp))
		say(verdict, "; a port of the device had gone down (IBV_EVENT_PORT_ERR)");
}

const char *how_gone(const struct reported_qp *qp)
{
	if (qp->record.stopped)
		return "had disconnected";
	if (reset_time(&qp->record))
		return "had been reset";
	return qp->record.destroyed ? "had been destroyed" : "had ended with its process";
}

static void say_other_end(const struct verbs_report *report, const struct reported_qp *other,
			  struct verdict *verdict)
{
	const struct qp_record *far = &other->record;
	uint64_t time = failure_time(&verdict->qp->record), gone = gone_time(other);
	uint32_t status = far->first_error.status ?: far->first_flush.status;

	say(verdict, "; the other end (%s, pid %u) ", other->command, other->pid);
	if (failure_time(far) && status)
		say(verdict, "failed too, with %s", describe_status(status).chars);
	else if (failure_time(far))
		say(verdict, "failed too");
	else if (gone && gone < time)
		say(verdict, "%s %s before", how_gone(other),
		    format_time(report_ns_between(report, gone, time)).chars);
	else
		say(verdict, "saw no error");
}

/* On EFA an error does not stop the QP, and libfabric sends again after this one. */
static bool is_routine(const struct qp_record *record)
{
	return record->first_error.status == IBV_WC_RNR_RETRY_EXC_ERR &&
	       record->send.last_completed > record->first_error.time &&
	       vendor_identify(record->identity.vendor_id, record->identity.device) ==
		       VENDOR_AMAZON;
}

static bool is_of_all_peers(const struct remedy *remedy)
{
	return remedy == &remedy_device_failed || remedy == &remedy_port_down ||
	       remedy == &cq_event || remedy == &broken_cq;
}

void judge_failed_qp(const struct evidence *evidence, const struct reported_qp *qp,
		     struct verdict *verdict)
{
	const struct reported_qp *other = other_end(evidence, qp);
	uint64_t time = failure_time(&qp->record);

	if (!time || (other && !is_origin(evidence->report, qp, other)))
		return;
	if (other)
		time = earlier(time, failure_time(&other->record));
	begin_verdict(verdict, qp);
	verdict->remedy = choose_remedy(evidence, qp);
	if (verdict->remedy != &closed && !is_routine(&qp->record))
		verdict->severity = HWCNT_CRITICAL;
	verdict->weight = weigh_time(CLASS_FAILURE, evidence->report, time);
	verdict->is_of_device = is_of_all_peers(verdict->remedy);
	say_own_end(evidence->report, verdict);
	if (verdict->remedy == &mismatched)
		say(verdict, "%s", describe_mismatch(evidence, qp).chars);
	if (other)
		say_other_end(evidence->report, other, verdict);
	if (depth_of(&qp->record) == DEPTH_SYMPTOM && verdict->remedy != &remedy_device_failed)
		say(verdict, "%s", describe_port(evidence, qp).chars);
}
