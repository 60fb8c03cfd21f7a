// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "requester.h"
#include "reuse_signs.h"

/* No requester gives up on an answer sooner, so the capture must lack a NAK. */
#define SHORTEST_TIMEOUT_NS 100000
/* No path holds a packet up for so long while it delivers others. */
#define LONGEST_DETOUR_NS (30 * NS_PER_MS)
/* A retransmission that pauses for longer, and then passes over PSNs, is a new one. */
#define LONGEST_PAUSE_NS NS_PER_MS
/* An answer is slow if its way from the capture point and back takes this part of a timeout. */
#define SLOW_ANSWER 4

enum request_type {
	REQUEST_NEW, /* above all that came before */
	REQUEST_LATE, /* a first copy that later ones have overtaken */
	REQUEST_REWIND, /* the first of a retransmission */
	REQUEST_RESENT, /* a further one */
};

void requester_start(struct requester *requester, const struct event *first, u32 path_mtu)
{
	sequence_start(&requester->sequence, first, path_mtu);
	progress_start(&requester->progress);
	timing_start(&requester->timing, first->time_ns);
	requester->cursor = requester->acknowledged = requester->responded = first->psn;
	requester->origin = requester->previous_psn = first->psn;
	requester->previous_response = (s64)first->psn - 1;
	requester->retransmission =
		(struct retransmission){ .start = NO_PSN, .asked_for = NO_PSN, .is_decided = true };
}

void requester_release(struct requester *requester)
{
	sequence_release(&requester->sequence);
	timing_release(&requester->timing);
	free(requester->naks.pending.items);
	free(requester->history.ring);
	free(requester->trace.points.items);
}

static bool is_retransmitting(const struct requester *requester)
{
	return requester->cursor < requester->sequence.next;
}

/* Puts the event on the connection's clock, learns the path MTU, and returns the extended PSN. */
static s64 prepare(struct requester *requester, struct event *event)
{
	bool is_in_sequence = !is_retransmitting(requester);

	event->time_ns = timing_correct(&requester->timing, event);
	sequence_observe(&requester->sequence, event);
	if (is_in_sequence)
		requester->cursor = requester->sequence.next;
	return sequence_extend(&requester->sequence, event->psn);
}

static void draw(struct requester *requester, struct context *context, const struct event *event,
		 s64 psn, enum trace_mark mark)
{
	if (context->keeps_traces)
		trace_add(&requester->trace, &context->memory,
			  (struct trace_point){ event->time_ns, psn - requester->origin, mark });
}

static u64 first_sent_ns(struct requester *requester, s64 psn)
{
	return history_first_sent(&requester->history, psn, &requester->counts.lacks_stall);
}

/* Whether the latest retransmission has gone past @psn, and the capture did not see it then. */
static bool was_passed_over(const struct requester *requester, s64 psn)
{
	const struct sent_request *sent = history_find(&requester->history, psn);
	const struct retransmission *latest = &requester->retransmission;

	return latest->packets && psn > latest->start && psn < requester->cursor && sent &&
	       sent->retransmission != latest->number && !latest->is_selective;
}

/* Whether the second request of a retransmission has overtaken the first, which is @psn. */
static bool is_overtaken_resend(const struct requester *requester, s64 psn)
{
	const struct retransmission *latest = &requester->retransmission;

	return latest->packets == 1 && psn == latest->asked_for && psn < latest->start;
}

static void note_out_of_order(struct requester *requester, s64 overtaken, s64 overtaker)
{
	struct sent_request *first = history_find(&requester->history, overtaken);
	struct sent_request *second = history_find(&requester->history, overtaker);

	if (first)
		first->was_out_of_order = true;
	if (second)
		second->was_out_of_order = true;
}

static bool was_out_of_order(const struct requester *requester, s64 psn)
{
	const struct sent_request *sent = history_find(&requester->history, psn);

	return sent && sent->was_out_of_order;
}

/* For a request below the highest. */
static enum request_type classify(struct requester *requester, s64 psn, u64 time_ns,
				  bool is_first_copy)
{
	u64 pause_ns = elapsed(requester->timing.last_request_ns, time_ns);
	bool is_asked_for = naks_ask_for(&requester->naks, psn, time_ns);
	bool is_forgotten = false;

	/* Within a host, the requester is software, and can lose its CPU while it resends. */
	if (psn == requester->cursor && (pause_ns < LONGEST_DETOUR_NS || requester->is_local))
		return REQUEST_RESENT;
	if (is_asked_for)
		return REQUEST_REWIND;
	if (pause_ns < LONGEST_PAUSE_NS &&
	    (psn > requester->cursor || was_passed_over(requester, psn) ||
	     is_overtaken_resend(requester, psn)))
		return REQUEST_RESENT;
	if (is_first_copy && elapsed(history_first_sent(&requester->history, psn, &is_forgotten),
				     time_ns) < LONGEST_DETOUR_NS)
		return REQUEST_LATE;
	return REQUEST_REWIND;
}

/* Selective repeat goes on from where it was, and go-back-N first sends all the rest again. */
static void decide_retransmission(struct requester *requester, bool is_selective)
{
	struct retransmission *latest = &requester->retransmission;

	if (latest->is_decided)
		return;
	latest->is_decided = true;
	latest->is_selective = is_selective && latest->cause == CAUSE_SEQ_NAK;
	requester->counts.selective_rewinds += latest->is_selective;
	stall_decide(&requester->stall, !latest->is_selective);
}

/* Whether a later response has shown the requester that it lacks one to this read or atomic. */
static bool is_implied_nak(const struct requester *requester, const struct event *request, s64 psn)
{
	if (elapsed(requester->timing.last_response_ns, request->time_ns) >
	    naks_reaction_limit_ns(&requester->naks))
		return false;
	if (request->operation == OPERATION_ATOMIC)
		return requester->acknowledged > psn + 1;
	if (request->operation != OPERATION_READ)
		return false;
	/* That response may have passed here before the latest retransmission began. */
	return requester->responded > psn ||
	       (requester->acknowledged > psn && psn > requester->retransmission.start &&
		elapsed(requester->retransmission.start_ns, request->time_ns) <=
			naks_reaction_limit_ns(&requester->naks));
}

static enum rewind_cause find_cause(struct requester *requester, const struct event *request,
				    s64 psn, u64 sent_ns, s64 *asked_for)
{
	bool is_read = request->operation == OPERATION_READ;
	bool is_implied = is_implied_nak(requester, request, psn);
	u64 pause_ns = elapsed(requester->timing.last_request_ns, request->time_ns);
	u64 limit_ns = naks_reaction_limit_ns(&requester->naks);
	struct nak nak;

	/* Within a host, software reads a NAK only after its burst, however long that takes. */
	if (requester->is_local && pause_ns <= limit_ns)
		naks_postpone(&requester->naks, psn, request->time_ns);
	if (naks_take(&requester->naks, psn, request->time_ns, &nak)) {
		*asked_for = nak.psn;
		if (is_read && (psn < nak.psn || (is_implied && psn > nak.psn)))
			return CAUSE_IMPLIED_NAK;
		return nak_is_rnr(&nak) ? CAUSE_RNR_NAK : CAUSE_SEQ_NAK;
	}
	if (requester->counts.lacks_answers)
		return CAUSE_UNEXPLAINED;
	if (is_implied)
		return CAUSE_IMPLIED_NAK;
	if (elapsed(sent_ns, request->time_ns) < SHORTEST_TIMEOUT_NS)
		return CAUSE_UNEXPLAINED;
	/* It has not waited. A resend that was overtaken may have been taken for this NAK's. */
	if (pause_ns < SHORTEST_TIMEOUT_NS && requester->naks.latest_ns &&
	    elapsed(requester->naks.latest_ns, request->time_ns) <= limit_ns)
		return CAUSE_UNEXPLAINED;
	return CAUSE_TIMEOUT;
}

/* A response that passed here, and did not stop the retransmission, was lost further on. */
static void place_lost_response(struct requester *requester, enum rewind_cause cause, s64 psn,
				u64 waited_ns)
{
	/* On a path that is this slow, it may just have been on its way still. */
	u64 slow_ns = waited_ns / SLOW_ANSWER;
	bool was_answered = cause == CAUSE_TIMEOUT && psn < requester->acknowledged &&
			    !requester->misses_read_response;

	requester->counts.late_answers += was_answered && requester->latest_answer_ns > slow_ns;
	if (cause == CAUSE_IMPLIED_NAK && requester->misses_read_response) {
		const struct sent_request *sent = history_find(&requester->history, psn);

		/* A resent read that is lost further on draws no NAK, and leaves the same gap. */
		requester->counts.lost_before += !sent || !sent->was_resent;
	} else if (cause == CAUSE_IMPLIED_NAK ||
		   (was_answered && requester->quickest_answer_ns <= slow_ns)) {
		requester->counts.lost_after++;
	}
}

static bool has_arrived(const struct requester *requester, s64 psn)
{
	const struct sent_request *sent = history_find(&requester->history, psn);

	return !sent || sent->has_arrived || !sent->is_seen;
}

/*
 * With both ends captured. The last request counts too, since it may be the one to ask for an ACK.
 */
static void find_direction_of_loss(struct requester *requester, enum rewind_cause cause, s64 psn)
{
	bool is_timeout = cause == CAUSE_TIMEOUT;

	if (cause == CAUSE_RNR_NAK)
		return;
	if (cause == CAUSE_IMPLIED_NAK || (is_timeout && requester->far.acknowledged > psn))
		requester->counts.lost_responses++;
	else if (!has_arrived(requester, psn) ||
		 (is_timeout && !has_arrived(requester, requester->sequence.next - 1)))
		requester->counts.lost_requests++;
}

static void count_resent(struct requester *requester, struct context *context, u64 time_ns,
			 u32 packets, u32 bytes)
{
	requester->retransmission.packets += packets;
	requester->counts.resent_packets += packets;
	requester->counts.resent_bytes += bytes;
	timeline_add(context->timeline, time_ns, TIMELINE_RESENT, packets);
}

/*
 * A first copy that comes after its NAK looks like selective repeat. If it was only overtaken, that
 * NAK now brings a second copy, and the first was neither lost nor resent.
 */
static bool reveals_overtaken_copy(const struct requester *requester, s64 psn, u64 time_ns)
{
	const struct retransmission *latest = &requester->retransmission;

	return latest->starts_with_first_copy && latest->cause == CAUSE_SEQ_NAK &&
	       latest->packets == 1 && psn == latest->start &&
	       !naks_ask_for(&requester->naks, psn, time_ns) &&
	       elapsed(latest->start_ns, time_ns) < LONGEST_PAUSE_NS;
}

static void take_back_retransmission(struct requester *requester)
{
	struct connection_counts *counts = &requester->counts;

	counts->rewinds[CAUSE_SEQ_NAK]--;
	counts->selective_rewinds -= requester->retransmission.is_selective;
	counts->resent_packets--;
	counts->resent_bytes -= requester->retransmission.first_bytes;
	counts->lost_before -= counts->lost_before != 0;
	counts->reordered_packets++;
	/* Its delay after the NAK was not the requester's. */
	requester->naks.quickest_ns = 0;
}

/* A second run that starts at the same PSN looks like a rewind that no response has asked for. */
static bool may_start_again(const struct requester *requester, s64 psn, u64 pause_ns,
			    bool is_paired)
{
	if (psn != requester->sequence.lowest)
		return false;
	if (!is_paired)
		return pause_ns >= SHORTEST_RECONNECTION_NS;
	return psn < requester->acknowledged && !requester->misses_read_response;
}

static void note_possible_reuse(struct requester *requester, s64 psn, u64 pause_ns, bool is_paired)
{
	bool is_settled = requester->acknowledged >= requester->sequence.next;

	if (may_start_again(requester, psn, pause_ns, is_paired))
		requester->counts.possible_reuses++;
	else if (is_settled || requester->ignored_rewinds)
		requester->ignored_rewinds++;
}

/* What seemed late was the start of this retransmission, whose first copies were lost. */
static bool continues_late(const struct requester *requester, enum request_type type, s64 psn,
			   u64 time_ns)
{
	return type == REQUEST_REWIND && requester->late.packets && psn == requester->late.next &&
	       elapsed(requester->timing.last_ns, time_ns) < LONGEST_PAUSE_NS &&
	       !naks_ask_for(&requester->naks, psn, time_ns);
}

static void begin_retransmission(struct requester *requester, struct context *context,
				 struct event request, s64 psn, bool is_first_copy, bool is_paired)
{
	struct late_requests *late = &requester->late;
	enum rewind_cause cause = CAUSE_UNEXPLAINED;
	s64 asked_for = NO_PSN;
	u64 pause_ns = elapsed(requester->timing.last_ns, request.time_ns), sent_ns;
	bool includes_late = continues_late(requester, REQUEST_REWIND, psn, request.time_ns);

	if (includes_late) {
		psn = late->start;
		request.time_ns = late->start_ns;
	}
	sent_ns = first_sent_ns(requester, psn);
	decide_retransmission(requester, psn >= requester->cursor);
	if (reveals_overtaken_copy(requester, psn, request.time_ns)) {
		take_back_retransmission(requester);
		note_out_of_order(requester, psn, psn + 1);
		cause = CAUSE_SEQ_NAK;
	} else if (is_paired) {
		cause = find_cause(requester, &request, psn, sent_ns, &asked_for);
	}

	requester->counts.rewinds[cause]++;
	if (cause != CAUSE_RNR_NAK &&
	    was_out_of_order(requester, asked_for == NO_PSN ? psn : asked_for))
		requester->counts.reordering_rewinds++;
	note_possible_reuse(requester, psn, pause_ns, is_paired);
	if (cause != CAUSE_IMPLIED_NAK || !was_out_of_order(requester, psn))
		place_lost_response(requester, cause, psn, elapsed(sent_ns, request.time_ns));
	if (requester->far.has_requests && request.is_covered)
		find_direction_of_loss(requester, cause, psn);
	stall_begin(&requester->stall, cause, sent_ns, history_latest_ns(&requester->history),
		    request.time_ns);
	progress_note_retry(&requester->progress, cause, psn, sent_ns, request.time_ns);

	requester->retransmission = (struct retransmission){
		.start = psn,
		.asked_for = asked_for,
		.start_ns = request.time_ns,
		.first_bytes = event_bytes(&request),
		.number = requester->retransmission.number + 1,
		.cause = cause,
		.starts_with_first_copy = is_first_copy && !includes_late,
	};
	requester->skipped = (struct skipped_responses){};
	requester->misses_read_response = false;
	requester->responded = MIN(requester->responded, psn);
	if (includes_late) {
		requester->counts.reordered_packets -= late->packets;
		count_resent(requester, context, request.time_ns, late->packets, late->bytes);
	}
}

static void take_resent(struct requester *requester, struct context *context,
			const struct event *request, s64 psn, bool is_rewind)
{
	struct sent_request *sent = history_find(&requester->history, psn);
	s64 next = MIN(psn + sequence_psns_of(&requester->sequence, request),
		       requester->sequence.next);

	count_resent(requester, context, request->time_ns, 1, event_bytes(request));
	if (sent && (sent->psn == (u32)psn || sent->is_read)) {
		sent->is_read |= request->operation == OPERATION_READ;
		sent->is_seen = sent->was_resent = true;
		sent->has_arrived = false;
		sent->retransmission = requester->retransmission.number;
	}
	if (is_rewind || next > requester->cursor)
		requester->cursor = next;
	if (!is_retransmitting(requester))
		decide_retransmission(requester, false);
}

static void take_late(struct requester *requester, const struct event *request, s64 psn)
{
	struct sent_request *sent = history_find(&requester->history, psn);
	struct late_requests *late = &requester->late;

	timing_note_pause(&requester->timing, request->time_ns, false);
	if (!late->packets || psn != late->next)
		*late = (struct late_requests){ .start = psn, .start_ns = request->time_ns };
	late->next = psn + sequence_psns_of(&requester->sequence, request);
	late->packets++;
	late->bytes += event_bytes(request);
	requester->counts.reordered_packets++;
	if (sent && sent->psn == (u32)psn) {
		sent->is_read = request->operation == OPERATION_READ;
		sent->was_late = true;
	}
}

/* @missing are the PSNs just before it that the capture has not shown. */
static void take_new(struct requester *requester, struct context *context,
		     const struct event *request, s64 psn, s64 missing)
{
	bool is_skipping = requester->cursor < psn - missing;

	if (!requester->stall.is_active && requester->counts.packets > 1)
		timing_note_pause(&requester->timing, request->time_ns,
				  requester->acknowledged >= psn);
	decide_retransmission(requester, is_skipping);
	stall_end(&requester->stall, request->time_ns);
	history_add(&requester->history, &context->memory,
		    (struct sent_request){ .time_ns = request->time_ns,
					   .psn = (u32)psn,
					   .retransmission = requester->retransmission.number,
					   .is_seen = true,
					   .is_read = request->operation == OPERATION_READ },
		    missing, requester->acknowledged);
	requester->cursor = requester->sequence.next;
}

bool requester_take_request(struct requester *requester, struct context *context,
			    const struct event *original, bool is_paired)
{
	struct sequence *sequence = &requester->sequence;
	struct event request = *original;
	s64 psn = prepare(requester, &request);
	/* What follows a read of unknown size may be its own PSNs. */
	s64 missing = sequence->last.may_take_more ? 0 : psn - sequence->next;
	bool is_new = psn >= sequence->next, is_first_copy;
	enum request_type type = REQUEST_NEW;

	if (psn < sequence->lowest && requester->acknowledged == sequence->lowest)
		requester->acknowledged = requester->responded = psn;
	if (is_new && !is_retransmitting(requester))
		requester->cursor = psn;
	requester->counts.packets++;
	if (request.operation == OPERATION_READ || requester->read_mtus.read_length)
		read_mtus_note_request(&requester->read_mtus, &request, psn);
	is_first_copy =
		sequence_add(sequence, &context->memory, &request, psn, requester->acknowledged);
	if (!is_new)
		type = classify(requester, psn, request.time_ns, is_first_copy);
	if (type == REQUEST_RESENT && psn < requester->previous_psn)
		note_out_of_order(requester, psn, requester->previous_psn);
	/* Only now is it sure that the late ones were not the start of a retransmission. */
	if (requester->late.packets && type != REQUEST_LATE &&
	    !continues_late(requester, type, psn, request.time_ns))
		note_out_of_order(requester, requester->late.start, requester->late.next);

	switch (type) {
	case REQUEST_NEW:
		take_new(requester, context, &request, psn, missing);
		/* A requester can send new requests while it waits, but not for long. */
		if (!is_paired || requester->progress.retries.is_answered)
			requester->progress.retries = (struct retries){};
		break;
	case REQUEST_LATE:
		take_late(requester, &request, psn);
		break;
	case REQUEST_REWIND:
		begin_retransmission(requester, context, request, psn, is_first_copy, is_paired);
		/* fall through */
	case REQUEST_RESENT:
		take_resent(requester, context, &request, psn, type == REQUEST_REWIND);
		break;
	}
	if (type != REQUEST_LATE)
		requester->late.packets = 0;

	if (is_first_copy)
		progress_note_request(&requester->progress, sequence, &request, psn);
	if (is_first_copy && request.operation != OPERATION_READ)
		timeline_add(context->timeline, request.time_ns, TIMELINE_GOODPUT, request.payload);
	draw(requester, context, &request, psn, is_first_copy ? TRACE_NEW : TRACE_RESENT);
	requester->previous_psn = psn;
	requester->timing.last_request_ns = request.time_ns;
	requester->timing.last_ns = MAX(requester->timing.last_ns, request.time_ns);
	return type == REQUEST_REWIND;
}

/* A response with @psn has come, which settles all below @end. */
static void acknowledge(struct requester *requester, s64 psn, s64 end)
{
	if (psn > requester->responded &&
	    history_has_read(&requester->history, requester->responded, psn))
		requester->misses_read_response = true;
	requester->responded = MAX(requester->responded, end);
	requester->acknowledged = MAX(requester->acknowledged, end);
}

/* The responder lacks @psn. If the capture lacks it too, it was lost before the capture point. */
static void place_lost_request(struct requester *requester, s64 psn)
{
	const struct sent_request *sent = history_find(&requester->history, psn);

	if (sequence_lacks(&requester->sequence, psn) || was_passed_over(requester, psn)) {
		requester->counts.lost_before++;
		requester->is_beyond_loss = true;
	} else if (sent && !sent->was_out_of_order && (!sent->was_late || sent->was_resent)) {
		requester->counts.lost_after++;
	}
}

static void take_nak(struct requester *requester, struct context *context,
		     const struct event *response, s64 psn)
{
	const struct nak nak = { psn, response->time_ns, event_syndrome(response) };

	acknowledge(requester, psn, psn);
	if (nak.syndrome <= HWCNT_SYNDROME_SEQUENCE &&
	    naks_add(&requester->naks, &context->memory, nak) && !nak_is_rnr(&nak))
		place_lost_request(requester, psn);
	requester->counts.naks++;
	draw(requester, context, response, psn, TRACE_NAK);
}

/* With no rewind since it was passed over, a response can only be its first copy. */
static void check_order_of_responses(struct requester *requester, s64 psn)
{
	struct skipped_responses *skipped = &requester->skipped;

	if (psn >= skipped->start && psn < skipped->end && psn < requester->previous_response &&
	    psn != requester->retransmission.start)
		note_out_of_order(requester, psn, skipped->end);
	else if (psn > requester->previous_response + 1)
		*skipped = (struct skipped_responses){ requester->previous_response + 1, psn };
	requester->previous_response = psn;
}

static void note_answer_time(struct requester *requester, s64 psn, u64 time_ns)
{
	const struct sent_request *sent = history_find(&requester->history, psn);
	u64 ns = sent ? elapsed(sent->time_ns, time_ns) + 1 : 0;

	requester->latest_answer_ns = ns;
	if (ns && (!requester->quickest_answer_ns || ns < requester->quickest_answer_ns))
		requester->quickest_answer_ns = ns;
}

static void take_acknowledgement(struct requester *requester, struct context *context,
				 const struct event *response, s64 psn, bool may_be_timed)
{
	if (response->operation == OPERATION_READ && psn >= requester->acknowledged)
		timeline_add(context->timeline, response->time_ns, TIMELINE_GOODPUT,
			     response->payload);
	check_order_of_responses(requester, psn);
	if (psn >= requester->acknowledged)
		note_answer_time(requester, psn, response->time_ns);
	if (may_be_timed)
		timing_measure(&requester->timing, &context->memory,
			       history_find(&requester->history, psn), response, psn);
	/* Those since the rewind were already on their way, and left nothing out. */
	if (response->operation == OPERATION_READ && psn == requester->retransmission.start) {
		requester->responded = psn;
		requester->misses_read_response = false;
	}
	acknowledge(requester, psn, psn + 1);
	if (psn + 1 >= requester->sequence.next && !requester->misses_read_response) {
		decide_retransmission(requester, true);
		stall_end(&requester->stall, response->time_ns);
	}
	draw(requester, context, response, psn, TRACE_ACK);
}

void requester_take_response(struct requester *requester, struct context *context,
			     const struct event *original, bool may_be_timed)
{
	const struct sequence *sequence = &requester->sequence;
	struct event response = *original;
	s64 psn = prepare(requester, &response);
	bool is_read = response.operation == OPERATION_READ;

	progress_note_response(&requester->progress, sequence, &response, psn);
	if (psn < sequence->lowest - HWCNT_PSN_WINDOW ||
	    (psn > sequence->next + HWCNT_PSN_WINDOW && !(is_read && sequence->last.may_take_more)))
		return;
	if (is_read)
		read_mtus_note_response(&requester->read_mtus, &response);
	if (event_acknowledges(&response))
		take_acknowledgement(requester, context, &response, psn, may_be_timed);
	else if (event_syndrome(&response))
		take_nak(requester, context, &response, psn);
	else
		requester->counts.lacks_answers = true;
	requester->ignored_rewinds = 0;
	requester->timing.last_response_ns = response.time_ns;
	requester->timing.last_ns = MAX(requester->timing.last_ns, response.time_ns);
}

void requester_take_far_packet(struct requester *requester, const struct event *event)
{
	s64 psn = sequence_extend(&requester->sequence, event->psn);
	struct sent_request *sent = history_find(&requester->history, psn);

	if (event_acknowledges(event))
		requester->far.acknowledged = MAX(requester->far.acknowledged, psn + 1);
	if (event->is_response)
		return;
	requester->far.has_requests = true;
	if (sent)
		sent->has_arrived = true;
}

void requester_describe(const struct requester *requester, bool has_times,
			struct connection *connection)
{
	const struct timing *timing = &requester->timing;
	struct connection_counts *counts = &connection->counts;
	struct stall stall = requester->stall;
	s64 acknowledged = requester->acknowledged;

	*counts = requester->counts;
	counts->possible_reuses += requester->ignored_rewinds;
	progress_describe(&requester->progress, &requester->sequence, acknowledged, connection);
	counts->damaged_packets = icrcs_count_damaged(&requester->icrcs, counts->resent_packets);
	connection->mtu_mismatch =
		read_mtus_compare(&requester->read_mtus, acknowledged, counts->naks);
	connection->ends_within_message =
		requester->sequence.last.is_unfinished && acknowledged <= requester->sequence.next;
	if (connection->obstacle.has_other_first_psn || connection->mtu_mismatch) {
		acknowledged = requester->sequence.lowest;
		counts->lost_before = counts->lost_after = 0;
	}
	sequence_describe(&requester->sequence, acknowledged, counts);
	for (int operation = 0; operation < OPERATIONS; operation++) {
		connection->messages += counts->operations[operation].messages;
		connection->payload_bytes += counts->operations[operation].bytes;
	}
	connection->path_mtu = connection->mtu_mismatch ? 0 : requester->sequence.path_mtu;
	connection->first_ns = connection->last_ns = timing->first_ns;
	counts->lacks_times = !has_times || timing->has_jumped;
	if (counts->lacks_times)
		return;

	timing_describe(timing, requester->naks.quickest_ns, connection);
	/* Packets that never leave their host can only have been captured there. */
	if (requester->is_local)
		connection->vantage = VANTAGE_REQUESTER;
	if (requester->far.has_requests)
		connection->vantage = VANTAGE_BOTH;
	else if (connection->vantage == VANTAGE_REQUESTER &&
		 (requester->is_beyond_loss || counts->reordered_packets))
		connection->vantage = VANTAGE_UNKNOWN;
	stall_decide(&stall, requester->retransmission.packets > 1);
	stall_end(&stall, timing->last_ns);
	for (int cause = 0; cause < CAUSES; cause++) {
		counts->stalled_ns[cause] = stall.ns[cause];
		connection->stalled_ns += stall.ns[cause];
	}
}
