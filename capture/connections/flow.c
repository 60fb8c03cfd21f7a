// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdint.h>
#include <sys/param.h>

#include "flow.h"

#define NO_PSN INT64_MIN
#define NS_PER_MS 1000000ull
/* No requester gives up on an answer sooner, so the capture must lack a NAK. */
#define SHORTEST_TIMEOUT_NS 100000
/* No path holds a packet up for so long while it delivers others. */
#define LONGEST_DETOUR_NS (30 * NS_PER_MS)
/* One sender's requests pass one CPU, so their times are in better order than a whole capture's. */
#define MOST_DISORDER_NS (10 * NS_PER_MS)

static s64 extend(const struct flow *flow, u32 psn)
{
	return flow->next + hwcnt_psn_distance(psn, (u32)flow->next);
}

/* The clocks of merged captures, and of CPUs, disagree a little. */
static u64 elapsed(u64 from_ns, u64 to_ns)
{
	return to_ns > from_ns ? to_ns - from_ns : 0;
}

/*
 * Puts an event on the clock of the first request, so that causes can still be told after a jump.
 * Requests keep their distances. A response of another clock follows at once on what came before.
 */
static const struct event *steady(struct flow *flow, const struct event *event, struct event *room)
{
	u64 time_ns = event->time_ns + flow->clock_shift_ns;

	if (is_clock_jump(flow->last_ns, time_ns) ||
	    (!event->is_response && elapsed(time_ns, flow->last_request_ns) > MOST_DISORDER_NS)) {
		flow->counts.lacks_times = true;
		if (!event->is_response)
			flow->clock_shift_ns += flow->last_ns - time_ns;
		time_ns = flow->last_ns;
	}
	if (time_ns == event->time_ns)
		return event;
	*room = *event;
	room->time_ns = time_ns;
	return room;
}

static void draw(struct flow *flow, struct commons *commons, const struct event *event, s64 psn,
		 enum trace_mark mark)
{
	if (commons->keeps_traces)
		trace_add(&flow->trace, &commons->memory,
			  (struct trace_point){ event->time_ns, psn - flow->origin, mark });
}

static void close_read(struct flow *flow, s64 end)
{
	if (flow->cursor == flow->next)
		flow->cursor = end;
	if (flow->resent_below == flow->next)
		flow->resent_below = end;
	flow->next = end;
	flow->has_open_read = false;
}

static void learn_mtu(struct flow *flow, struct commons *commons, const struct event *event)
{
	bool was_known = flow->path_mtu;

	if (!event_fills_mtu(event))
		return;
	flow->path_mtu = event->payload;
	/* Lost requests made a read look longer, and their resends were taken for its own. */
	if (!was_known && !presumptions_revoke(&flow->presumptions, &commons->memory,
					       flow->path_mtu, &flow->holes))
		flow->counts.lacks_messages = flow->counts.lacks_bytes = true;
	if (flow->has_open_read && flow->open_read_length != UNKNOWN_WORD)
		close_read(flow, flow->open_read +
					 hwcnt_read_psns(flow->open_read_length, flow->path_mtu));
}

static u32 psns_of(const struct flow *flow, const struct event *request)
{
	if (request->operation != OPERATION_READ || request->word == UNKNOWN_WORD)
		return 1;
	return hwcnt_read_psns(request->word, flow->path_mtu);
}

static u32 bytes_of(const struct event *request)
{
	if (request->operation != OPERATION_READ)
		return request->payload;
	return request->word == UNKNOWN_WORD ? 0 : request->word;
}

static void note_size(struct flow *flow, enum operation kind, u32 size)
{
	struct operation_counts *operation = &flow->counts.operations[kind];

	operation->min_size = MIN(operation->min_size, size);
	operation->max_size = MAX(operation->max_size, size);
}

/* No header has a send's size. Resends take part, since a first pass may lack some of it. */
static void measure_send(struct flow *flow, const struct event *request, s64 psn)
{
	struct send *send = &flow->send, *broken = &flow->broken_send;

	if (request->operation != OPERATION_SEND)
		return;
	if (send->next != NO_PSN && psn != send->next &&
	    (broken->next < flow->acknowledged ||
	     (broken->start == send->start ? broken->next < send->next :
					     broken->next > send->next)))
		*broken = *send;
	if (request->place == PLACE_FIRST) {
		*send = (struct send){ psn, psn };
	} else if (psn == broken->next) {
		*send = *broken;
		broken->next = NO_PSN;
	}
	if (psn != send->next)
		return;
	send->next = request->place & PLACE_LAST ? NO_PSN : psn + 1;
	if (request->place == PLACE_LAST)
		note_size(flow, OPERATION_SEND,
			  (psn - send->start) * flow->path_mtu + request->payload);
}

static void count_once(struct flow *flow, struct commons *commons, const struct event *request)
{
	struct operation_counts *operation = &flow->counts.operations[request->operation];
	bool is_read = request->operation == OPERATION_READ;

	operation->messages += request->place & PLACE_FIRST;
	operation->bytes += bytes_of(request);
	if (request->word != UNKNOWN_WORD)
		note_size(flow, request->operation, request->word);
	else if (is_read)
		flow->counts.lacks_bytes = true;
	else if (request->place == PLACE_ONLY)
		note_size(flow, request->operation, request->payload);
	if (!is_read)
		timeline_add(commons->timeline, request->time_ns, TIMELINE_GOODPUT,
			     request->payload);
}

static void count_stall_until(struct flow *flow, u64 time_ns)
{
	flow->counts.stalled_ns[flow->stall_cause] += elapsed(flow->stall_mark_ns, time_ns);
	flow->stall_mark_ns = MAX(flow->stall_mark_ns, time_ns);
}

static void end_stall(struct flow *flow, u64 time_ns)
{
	if (flow->is_stalled)
		count_stall_until(flow, time_ns);
	flow->is_stalled = false;
}

static enum rewind_cause find_cause(struct flow *flow, const struct rewind *rewind, u64 sent_ns)
{
	enum rewind_cause cause = causes_explain(&flow->causes, rewind, flow->acknowledged);

	if (cause != CAUSE_TIMEOUT)
		return cause;
	if (flow->counts.lacks_answers)
		return CAUSE_UNEXPLAINED;
	if (rewind->is_read && flow->answered > rewind->psn &&
	    elapsed(flow->last_response_ns, rewind->time_ns) <= causes_prompt_ns(&flow->causes))
		return CAUSE_IMPLIED_NAK;
	if (elapsed(sent_ns, rewind->time_ns) < SHORTEST_TIMEOUT_NS)
		return CAUSE_UNEXPLAINED;
	return CAUSE_TIMEOUT;
}

/* The time up to a rewind is put down to its cause, and so is what follows the last. */
static void start_pass(struct flow *flow, const struct rewind *rewind, bool is_paired)
{
	u64 sent_ns = history_first_sent(&flow->history, rewind->psn, &flow->counts.lacks_stall);
	enum rewind_cause cause = is_paired ? find_cause(flow, rewind, sent_ns) : CAUSE_UNEXPLAINED;

	flow->counts.rewinds[cause]++;
	if (cause == CAUSE_IMPLIED_NAK && flow->misses_response)
		flow->counts.lost_before++;
	else if (cause == CAUSE_IMPLIED_NAK ||
		 (cause == CAUSE_TIMEOUT && rewind->psn < flow->acknowledged &&
		  !flow->misses_response))
		flow->counts.lost_after++;
	flow->unanswered_retries += cause == CAUSE_TIMEOUT || cause == CAUSE_UNEXPLAINED;

	if (!flow->is_stalled)
		flow->stall_mark_ns = MAX(flow->stall_mark_ns, sent_ns);
	flow->is_stalled = true;
	flow->stall_cause = cause;
	count_stall_until(flow, rewind->time_ns);

	flow->resent_below = flow->next;
	flow->skip_start = flow->skip_end = flow->overtaker = flow->blamed = NO_PSN;
	flow->misses_response = false;
	flow->answered = MIN(flow->answered, rewind->psn);
}

static void count_resent(struct flow *flow, struct commons *commons, u64 time_ns, u32 packets,
			 u32 bytes)
{
	flow->counts.resent_packets += packets;
	flow->counts.resent_bytes += bytes;
	timeline_add(commons->timeline, time_ns, TIMELINE_RESENT, packets);
}

static void take_latecomers_as_overtaken(struct flow *flow, struct commons *commons)
{
	struct latecomers *late = &flow->late;

	if (!late->count)
		return;
	flow->counts.reordered_packets += late->count;
	count_resent(flow, commons, late->last_ns, late->resent, late->resent_bytes);
	flow->overtaken = late->start.psn;
	flow->overtaker = late->next;
	/* Its NAK told of no loss after all. */
	if (flow->blamed == late->start.psn && flow->blames_before) {
		flow->counts.lost_before--;
		flow->blames_before = false;
	}
	late->count = 0;
}

/* A pass goes on through what was seen before, and does so without a pause unless it is paced. */
static bool latecomers_start_pass(const struct flow *flow, const struct rewind *here)
{
	const struct latecomers *late = &flow->late;

	return late->count && here->psn >= late->next &&
	       (flow->causes.count ||
		elapsed(late->last_ns, here->time_ns) <= MAX(NS_PER_MS, late->start.silence_ns));
}

static void add_latecomer(struct flow *flow, struct commons *commons, const struct rewind *here,
			  const struct event *request)
{
	struct latecomers *late = &flow->late;

	if (late->count && here->psn < late->next)
		take_latecomers_as_overtaken(flow, commons);
	if (!late->count) {
		*late = (struct latecomers){ .start = *here };
	} else if (here->psn > late->next && late->skip_start == late->skip_end) {
		late->skip_start = late->next;
		late->skip_end = here->psn;
	}
	late->next = here->psn + 1;
	late->last_ns = here->time_ns;
	late->count++;
	late->bytes += bytes_of(request);
	if (here->psn < flow->resent_below) {
		late->resent++;
		late->resent_bytes += bytes_of(request);
	}
}

/* Returns false if it is not yet known to be in any pass. */
static bool go_back(struct flow *flow, struct commons *commons, const struct event *request,
		    s64 psn, bool is_late, bool is_paired)
{
	const struct rewind here = { psn,
				     request->time_ns,
				     elapsed(flow->last_request_ns, request->time_ns),
				     request->operation == OPERATION_READ,
				     flow->answered > psn,
				     flow->answered > psn && flow->misses_response };
	struct latecomers *late = &flow->late;

	if (is_late && here.silence_ns < LONGEST_DETOUR_NS) {
		add_latecomer(flow, commons, &here, request);
		return false;
	}
	if (here.silence_ns < LONGEST_DETOUR_NS && latecomers_start_pass(flow, &here)) {
		start_pass(flow, &late->start, is_paired);
		count_resent(flow, commons, late->last_ns, late->count, late->bytes);
		flow->cursor = late->next;
		if (late->skip_start != late->skip_end) {
			flow->skip_start = late->skip_start;
			flow->skip_end = late->skip_end;
		}
		late->count = 0;
	} else {
		take_latecomers_as_overtaken(flow, commons);
		start_pass(flow, &here, is_paired);
		flow->cursor = psn;
	}
	return true;
}

static void note_lowest(struct flow *flow, const struct event *request, s64 psn)
{
	flow->lowest = psn;
	flow->lowest_operation = request->operation;
	flow->starts_within_message = !(request->place & PLACE_FIRST);
}

static void begin(struct flow *flow, const struct event *request)
{
	flow->origin = flow->next = flow->cursor = flow->acknowledged = request->psn;
	flow->answered = request->psn;
	flow->resent_below = flow->overtaken = flow->overtaker = flow->blamed = NO_PSN;
	flow->asked = NO_PSN;
	flow->skip_start = flow->skip_end = flow->send.next = flow->broken_send.next = NO_PSN;
	flow->first_ns = flow->last_ns = flow->last_request_ns = request->time_ns;
	flow->brink.write_left = UNKNOWN_WORD;
	note_lowest(flow, request, request->psn);
	for (int operation = 0; operation < OPERATIONS; operation++)
		flow->counts.operations[operation].min_size = UINT32_MAX;
}

static void reach_lower(struct flow *flow, struct commons *commons, const struct event *request,
			s64 psn)
{
	holes_add(&flow->holes, &commons->memory,
		  (struct hole){ psn,
				 flow->lowest,
				 { UNKNOWN_WORD, 0, false },
				 flow->lowest_operation,
				 flow->starts_within_message ? PLACE_MIDDLE : PLACE_FIRST });
	if (flow->acknowledged == flow->lowest)
		flow->acknowledged = psn;
	note_lowest(flow, request, psn);
}

static void reach_higher(struct flow *flow, struct commons *commons, const struct event *request,
			 s64 psn)
{
	bool is_read = request->operation == OPERATION_READ;

	if (psn > flow->next)
		holes_add(&flow->holes, &commons->memory,
			  (struct hole){ flow->next, psn, flow->brink, request->operation,
					 request->place });
	flow->brink = brink_after(request, psn == flow->next ? &flow->brink : NULL);
	flow->next = psn + psns_of(flow, request);
	flow->has_open_read = is_read && (!flow->path_mtu || request->word == UNKNOWN_WORD);
	flow->open_read = psn;
	flow->open_read_length = request->word;
	history_add(&flow->history, &commons->memory,
		    (struct sighting){
			    .time_ns = request->time_ns, .psn = (u32)psn, .is_read = is_read },
		    flow->acknowledged);
	end_stall(flow, request->time_ns);
}

static bool follows_open_read(const struct flow *flow, s64 psn)
{
	return flow->has_open_read && psn >= flow->next &&
	       (flow->open_read_length == UNKNOWN_WORD ||
		hwcnt_read_can_take(flow->open_read_length, psn - flow->open_read));
}

/*
 * A pass that jumps to new PSNs has either lost its rest, or overtaken the last of the pass before.
 * Only then does it go on where it was, with nothing that would send the requester back.
 */
static bool resumes_pass(const struct flow *flow, const struct event *request, s64 psn)
{
	return flow->intruders && psn == flow->broken_off &&
	       elapsed(flow->last_request_ns, request->time_ns) < SHORTEST_TIMEOUT_NS &&
	       !causes_name_from(&flow->causes, psn) &&
	       (request->operation != OPERATION_READ || flow->answered <= psn);
}

static void follow_intruders(struct flow *flow, const struct event *request, s64 psn)
{
	if (psn >= flow->next) {
		if (flow->cursor < flow->next)
			flow->broken_off = flow->cursor;
		flow->intruders += flow->intruders || flow->cursor < flow->next;
		return;
	}
	if (resumes_pass(flow, request, psn)) {
		flow->counts.reordered_packets += flow->intruders;
		flow->cursor = psn;
		flow->is_stalled = true;
		if (flow->skip_start == psn)
			flow->skip_start = flow->skip_end = NO_PSN;
	}
	flow->intruders = 0;
}

void flow_take_request(struct flow *flow, struct commons *commons, const struct event *request,
		       bool is_paired)
{
	bool is_unseen, is_in_pass = true;
	struct sighting *sighting;
	struct event room;
	s64 psn;

	if (!flow->counts.packets++)
		begin(flow, request);
	request = steady(flow, request, &room);
	learn_mtu(flow, commons, request);
	psn = extend(flow, request->psn);
	if (follows_open_read(flow, psn)) {
		presumptions_add(&flow->presumptions, &commons->memory, flow->open_read, psn,
				 flow->open_read_length, request);
		close_read(flow, psn);
	}
	if (is_paired)
		follow_intruders(flow, request, psn);
	if (psn < flow->next)
		presumptions_test(&flow->presumptions, &commons->memory, psn, request,
				  &flow->holes);
	if (psn < flow->lowest)
		reach_lower(flow, commons, request, psn);
	is_unseen = psn >= flow->next ||
		    holes_fill(&flow->holes, &commons->memory, psn, flow->path_mtu, request);

	/* If the end of a pass was lost, the next seems to go on with it, after a wait. */
	if (psn < flow->cursor ||
	    (psn < flow->next &&
	     elapsed(flow->last_request_ns, request->time_ns) >= LONGEST_DETOUR_NS))
		is_in_pass = go_back(flow, commons, request, psn,
				     is_unseen || (psn >= flow->skip_start && psn < flow->skip_end),
				     is_paired);
	else
		take_latecomers_as_overtaken(flow, commons);
	if (is_in_pass && psn > flow->cursor && flow->cursor < flow->next &&
	    (flow->skip_start == flow->skip_end || flow->skip_end <= flow->acknowledged)) {
		flow->skip_start = flow->cursor;
		flow->skip_end = psn;
	} else if (!is_in_pass && psn == flow->skip_start) {
		flow->skip_start++;
	}

	if (psn >= flow->next) {
		reach_higher(flow, commons, request, psn);
	} else if (is_in_pass) {
		count_resent(flow, commons, request->time_ns, 1, bytes_of(request));
		sighting = history_find(&flow->history, psn);
		if (sighting && (sighting->psn == (u32)psn || sighting->is_read))
			sighting->was_resent = true;
	}
	if (is_in_pass)
		flow->cursor = MIN(psn + psns_of(flow, request), flow->next);
	if (is_unseen)
		count_once(flow, commons, request);
	if (flow->holes.list.count)
		holes_limit(&flow->holes, flow->acknowledged, flow->path_mtu, &flow->counts);
	measure_send(flow, request, psn);
	draw(flow, commons, request, psn, is_unseen ? TRACE_NEW : TRACE_RESENT);
	flow->last_request_ns = request->time_ns;
	flow->last_ns = MAX(flow->last_ns, request->time_ns);
}

static void acknowledge_below(struct flow *flow, s64 psn)
{
	if (psn <= flow->acknowledged)
		return;
	flow->acknowledged = psn;
	flow->unanswered_retries = 0;
}

/* A resent request gives no sample, since nothing tells which copy is being answered. */
static void time_response(struct flow *flow, struct commons *commons, const struct event *response,
			  s64 psn)
{
	struct sighting *request = history_find(&flow->history, psn);
	bool is_read = response->operation == OPERATION_READ;
	u64 ns;

	if (!request || request->was_resent || request->was_answered || request->is_read != is_read)
		return;
	if (request->psn != (u32)psn && (!is_read || response->place & PLACE_FIRST)) {
		/* This starts the answer to a later read, which was not seen. */
		request->was_answered |= is_read;
		return;
	}
	ns = elapsed(request->time_ns, response->time_ns);
	if (is_read && response->place & PLACE_FIRST)
		histogram_add(&flow->read_first, &commons->memory, ns);
	if (response->place & PLACE_LAST) {
		histogram_add(is_read ? &flow->read_last : &flow->rtt, &commons->memory, ns);
		request->was_answered = true;
	}
}

static void follow_read_response(struct flow *flow, struct commons *commons,
				 const struct event *response, s64 psn)
{
	if (flow->has_open_read && psn >= flow->next)
		flow->cursor = flow->next = psn + 1;
	if (flow->has_open_read && psn >= flow->open_read && response->place & PLACE_LAST)
		close_read(flow, flow->next);
	if (response->place & PLACE_LAST)
		presumptions_cut(&flow->presumptions, &commons->memory, psn + 1, &flow->holes);
	if (!(response->place & PLACE_FIRST))
		holes_give_to_read(&flow->holes, psn);
	if (psn >= flow->acknowledged)
		timeline_add(commons->timeline, response->time_ns, TIMELINE_GOODPUT,
			     response->payload);
}

/* A response with @psn has come, which settles all below @end. */
static void note_answer(struct flow *flow, s64 psn, s64 end)
{
	flow->misses_response |=
		psn > flow->answered && history_has_read(&flow->history, flow->answered, psn);
	flow->answered = MAX(flow->answered, end);
	acknowledge_below(flow, end);
}

/* The responder had it ahead of others, as its NAK for those shows, and threw it away. */
static bool was_too_early(const struct flow *flow, s64 psn)
{
	return psn == flow->overtaker && flow->asked >= flow->overtaken && flow->asked < psn;
}

static void locate_loss(struct flow *flow, s64 psn)
{
	const struct causes *causes = &flow->causes;
	const struct latecomers *late = &flow->late;

	if (psn == flow->blamed || psn == flow->overtaken ||
	    (late->count && psn >= late->start.psn && psn < late->next) ||
	    causes->naks[causes->count - 1].syndrome != SYNDROME_SEQUENCE)
		return;
	flow->blamed = psn;
	flow->blames_before = psn < flow->lowest || holes_have(&flow->holes, psn) ||
			      (psn >= flow->skip_start && psn < flow->skip_end);
	flow->counts.lost_before += flow->blames_before;
	flow->counts.lost_after += !flow->blames_before && !was_too_early(flow, psn);
}

void flow_take_response(struct flow *flow, struct commons *commons, const struct event *response)
{
	u8 syndrome = event_syndrome(response);
	struct event room;
	s64 psn;

	learn_mtu(flow, commons, response);
	psn = extend(flow, response->psn);
	if (psn < flow->lowest - HWCNT_PSN_WINDOW || psn > flow->next + HWCNT_PSN_WINDOW)
		return;
	response = steady(flow, response, &room);
	if (event_acknowledges(response)) {
		if (response->operation == OPERATION_READ)
			follow_read_response(flow, commons, response, psn);
		time_response(flow, commons, response, psn);
		note_answer(flow, psn, psn + 1);
		if (psn + 1 >= flow->next && !flow->misses_response) {
			end_stall(flow, response->time_ns);
			flow->unanswered_retries = 0;
		}
		draw(flow, commons, response, psn, TRACE_ACK);
	} else if (syndrome) {
		note_answer(flow, psn, psn);
		flow->unanswered_retries = 0;
		if (syndrome > SYNDROME_SEQUENCE)
			flow->fatal_nak = syndrome;
		else
			causes_add_nak(&flow->causes,
				       (struct nak){ psn, response->time_ns, syndrome });
		if (syndrome == SYNDROME_SEQUENCE) {
			presumptions_cut(&flow->presumptions, &commons->memory, psn, &flow->holes);
			/* A request that passed before its NAK did is not what that NAK asked for.
			 */
			if (flow->late.count == 1 && psn == flow->late.start.psn)
				take_latecomers_as_overtaken(flow, commons);
			locate_loss(flow, psn);
			flow->asked = psn;
		}
		draw(flow, commons, response, psn, TRACE_NAK);
	} else {
		flow->counts.lacks_answers = true;
		flow->unanswered_retries = 0;
	}
	flow->last_response_ns = response->time_ns;
	flow->last_ns = MAX(flow->last_ns, response->time_ns);
}

static void describe_times(const struct flow *flow, struct connection *connection)
{
	u64 *stalled_ns = connection->counts.stalled_ns;

	connection->first_ns = connection->last_ns = flow->first_ns;
	if (connection->counts.lacks_times) {
		memset(stalled_ns, 0, sizeof(connection->counts.stalled_ns));
		return;
	}
	connection->last_ns = flow->last_ns;
	if (flow->is_stalled)
		stalled_ns[flow->stall_cause] += elapsed(flow->stall_mark_ns, flow->last_ns);
	for (int cause = 0; cause < CAUSES; cause++)
		connection->stalled_ns += stalled_ns[cause];
	connection->rtt = histogram_summarize(&flow->rtt);
	connection->read_first = histogram_summarize(&flow->read_first);
	connection->read_last = histogram_summarize(&flow->read_last);
}

void flow_describe(const struct flow *flow, bool spans_jump, struct connection *connection)
{
	struct connection_counts *counts = &connection->counts;

	*counts = flow->counts;
	counts->lacks_times |= spans_jump;
	counts->operations[flow->lowest_operation].messages += flow->starts_within_message;
	counts->reordered_packets += flow->late.count;
	holes_account(&flow->holes, flow->acknowledged, flow->path_mtu, counts);
	/* The capture has missed the last requests, and has their acknowledgement. */
	if (flow->acknowledged > flow->next && !flow->has_open_read)
		holes_account(&(struct holes){ { &(struct hole){ flow->next, flow->acknowledged,
								 flow->brink, 0, PLACE_FIRST },
						 1, 1 } },
			      flow->acknowledged, flow->path_mtu, counts);

	for (int operation = 0; operation < OPERATIONS; operation++) {
		connection->messages += counts->operations[operation].messages;
		connection->payload_bytes += counts->operations[operation].bytes;
	}
	describe_times(flow, connection);
	connection->path_mtu = flow->path_mtu;
	connection->unanswered_retries = flow->unanswered_retries;
	connection->fatal_nak = flow->fatal_nak;
}

void flow_release(struct flow *flow)
{
	free(flow->holes.list.items);
	free(flow->presumptions.revocable.items);
	free(flow->history.ring);
	free(flow->rtt.buckets.items);
	free(flow->read_first.buckets.items);
	free(flow->read_last.buckets.items);
	free(flow->trace.points.items);
}
