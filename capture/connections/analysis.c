// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A connection's packets wait until its two ways are paired, so that no response is lost to it, and
 * while it is open whether its QPs have been used again. When too many have gathered, they are
 * followed as they are.
 */
#include <sys/param.h>
#include <unistd.h>

#include "cm.h"
#include "pairing.h"
#include "reuse.h"

#define FEWEST_WAITING 4096
#define MOST_WAITING (1 << 20)
#define SPARE_MEMORY (32 << 20)
#define MANAGEMENT_QP 1
/* Checking an ICRC costs more than all else, so beyond these it takes a resend to go on with it. */
#define ICRCS_ALWAYS_CHECKED 4096

struct ranked {
	const struct end *end;
	u64 badness[4];
};

struct analysis {
	struct context context;
	struct streams streams;
	struct setups setups;
	LIST_OF(struct event) waiting;
	u32 patience; /* how many may wait before the next attempt at pairing */
	u32 requesters;
	u64 clock_jumps;
	u64 checked_icrcs;
	bool has_resend;
	struct analysis_totals totals;
	struct ranked *ranking;
};

struct analysis *analysis_new(bool with_traces)
{
	struct analysis *analysis = calloc(1, sizeof(*analysis));

	if (!analysis)
		return NULL;
	analysis->context = (struct context){ { .spare = SPARE_MEMORY },
					      &analysis->totals.timeline,
					      with_traces };
	analysis->patience = FEWEST_WAITING;
	if (getentropy(analysis->streams.seed, sizeof(analysis->streams.seed))) {
		free(analysis);
		return NULL;
	}
	return analysis;
}

void analysis_free(struct analysis *analysis)
{
	if (!analysis)
		return;
	streams_release(&analysis->streams);
	setups_release(&analysis->setups);
	free(analysis->waiting.items);
	free(analysis->ranking);
	free(analysis);
}

static void count_sequence(struct analysis *analysis, struct end *end, enum hwcnt_sequence sequence)
{
	s64 gaps = (sequence == HWCNT_SEQUENCE_GAP) - (sequence == HWCNT_SEQUENCE_FALSE_GAP);
	bool is_duplicate = sequence == HWCNT_SEQUENCE_DUPLICATE;

	end->stream->row.events[HWCNT_EVENT_GAP] += gaps;
	end->stream->row.events[HWCNT_EVENT_DUPLICATE] += is_duplicate;
	if (end->direction == HWCNT_RX) {
		analysis->totals.gaps += gaps;
		analysis->totals.duplicates += is_duplicate;
	}
}

static bool start_requester(struct analysis *analysis, const struct event *first)
{
	struct end *end = first->end;

	if (analysis->requesters == ANALYSIS_LIMIT) {
		analysis->totals.unlisted_packets++;
		return false;
	}
	end->requester =
		memory_check(&analysis->context.memory, calloc(1, sizeof(*end->requester)));
	if (!end->requester)
		return false;
	analysis->requesters++;
	if (end->setup)
		end->responder.path_mtu = end->setup->path_mtu;
	requester_start(end->requester, first, end->responder.path_mtu);
	end->requester->is_local = !memcmp(&end->stream->key.source, &end->stream->key.destination,
					   sizeof(end->stream->key.source));
	return true;
}

/* A requester that goes back to a PSN beyond a gap has had an ACK for all that is in the gap. */
static void infer_acknowledgement(struct analysis *analysis, struct end *end, u32 rewound_psn)
{
	const struct hwcnt_roce_packet ack = { .psn = rewound_psn - 1, .acknowledges = true };

	if (end->responder.in_gap && hwcnt_psn_distance(rewound_psn, end->responder.run_start) > 0)
		count_sequence(analysis, end, hwcnt_responder_answer(&end->responder, &ack));
}

static void follow_request(struct analysis *analysis, const struct event *request)
{
	struct end *end = request->end;
	struct hwcnt_roce_packet packet;

	lanes_note_request(&end->lanes, request);
	if (request->is_copy) {
		if (end->requester) {
			icrcs_note(&end->requester->icrcs, request);
			requester_take_far_packet(end->requester, request);
		}
		return;
	}
	if (!end->requester && !start_requester(analysis, request))
		return;
	icrcs_note(&end->requester->icrcs, request);
	if (requester_take_request(end->requester, &analysis->context, request, end->peer) &&
	    !end->peer)
		infer_acknowledgement(analysis, end, request->psn);
	event_as_packet(request, &packet);
	count_sequence(analysis, end, hwcnt_responder_take(&end->responder, &packet));
}

static void follow_response(struct analysis *analysis, const struct event *response)
{
	struct end *asker = response->end->peer;
	struct hwcnt_roce_packet packet;

	if (!asker || !asker->requester)
		return;
	icrcs_note(&asker->requester->icrcs, response);
	if (lanes_is_far(&asker->lanes, response))
		requester_take_far_packet(asker->requester, response);
	if (!lanes_take_response(&asker->lanes, response))
		return;
	event_as_packet(response, &packet);
	count_sequence(analysis, asker, hwcnt_responder_answer(&asker->responder, &packet));
	requester_take_response(asker->requester, &analysis->context, response,
				!lanes_is_far(&asker->lanes, response));
}

static void follow(struct analysis *analysis, const struct event *event)
{
	struct end *end = event->end;

	end->cnps += event->cnps;
	if (event->is_copy)
		end->far_ce_marks += event->is_marked;
	else
		end->ce_marks += event->is_marked;
	if (event->is_response)
		follow_response(analysis, event);
	else
		follow_request(analysis, event);
}

static bool must_wait(const struct event *events, u32 index)
{
	return !events[index].end->peer || reuse_is_open(events[index].end, index);
}

static void follow_waiting(struct analysis *analysis, bool follows_all)
{
	struct memory *memory = &analysis->context.memory;
	struct event *events = analysis->waiting.items;
	u32 count = analysis->waiting.count, kept = 0, undecided = 0;

	pair_ends(events, count, memory);
	split_reused_ends(&analysis->streams, memory, events, count);
	for (u32 i = 0; i < count; i++)
		undecided += must_wait(events, i);
	follows_all |= undecided > MOST_WAITING / 2;
	for (u32 i = 0; i < count; i++) {
		if (must_wait(events, i) && !follows_all) {
			events[kept++] = events[i];
			continue;
		}
		events[i].end->waiting--;
		follow(analysis, &events[i]);
	}
	analysis->waiting.count = kept;
	/* What could not be paired from so much will not be from a little. */
	analysis->patience = MIN(MAX(FEWEST_WAITING, 4 * undecided), MOST_WAITING);
}

static void start_end(const struct analysis *analysis, struct end *end,
		      const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet,
		      const struct capture_point *point)
{
	end->has_packets = true;
	end->direction = frame->direction;
	end->path = (struct network_path){ .vni = point->vni,
					   .vlan_tci = point->vlan_tci,
					   .source_port = packet->source_port,
					   .traffic_class = packet->traffic_class,
					   .has_vlan = point->has_vlan };
	end->clocks = (struct clocks){ .jumps_before_first = analysis->clock_jumps,
				       .clock = point->clock,
				       .lowest_file = point->file };
	if (end->setup && end->setup->outcome == SETUP_REPLIED)
		end->setup->outcome = SETUP_ESTABLISHED;
}

static void note_first_sighting(const struct analysis *analysis, struct event *event,
				const struct hwcnt_roce_packet *packet,
				const struct capture_point *point)
{
	struct end *end = event->end;
	struct clocks *clocks = &end->clocks;

	/* Cards send their ACKs as not ECN-capable. */
	if (!event->is_response && !end->requests.is_used)
		end->path.traffic_class = packet->traffic_class;
	end->path.has_many_ports |= packet->source_port != end->path.source_port;
	clocks->jumps_before_last = analysis->clock_jumps;
	clocks->has_several |= point->clock != clocks->clock;
	clocks->lowest_file = MIN(clocks->lowest_file, point->file);
	clocks->highest_file = MAX(clocks->highest_file, point->file);
	event->reuse = reuse_note(&end->reuse, event);
	event->cnps = end->latest_cnps;
	end->latest_cnps = 0;
	end_note(end, event);
}

/* For a packet that was captured whole, before its end has noted it. */
static void check_icrc(struct analysis *analysis, const struct hwcnt_frame *frame,
		       struct event *event)
{
	const struct span *requests = &event->end->requests;

	if (!event->is_response && !event->is_copy && requests->is_used &&
	    hwcnt_psn_distance(event->psn, requests->highest) <= 0)
		analysis->has_resend = true;
	if (analysis->checked_icrcs >= ICRCS_ALWAYS_CHECKED && !analysis->has_resend) {
		analysis->totals.has_unchecked_icrcs = true;
	} else if (frame->framing != HWCNT_FRAMING_INFINIBAND) {
		analysis->checked_icrcs++;
		event->icrc = icrc_check(frame);
	}
}

static void take_reliable(struct analysis *analysis, struct stream *stream,
			  const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet,
			  const struct capture_point *point)
{
	struct memory *memory = &analysis->context.memory;
	struct event event = event_of(frame, packet, point);
	struct end *end = stream->end;

	if (!event.is_copy) {
		analysis->totals.cut_headers += event_is_cut(&event);
		if (end && !end->is_over && end_is_left_by(end, &event, packet->source_port))
			stream_restart(stream);
		end = streams_end(&analysis->streams, memory, stream);
		analysis->totals.unlisted_packets += !end;
	}
	if (!end)
		return;
	event.end = end;
	if (packet->bth + packet->length <= frame->captured)
		check_icrc(analysis, frame, &event);
	if (!event.is_copy) {
		if (!end->has_packets)
			start_end(analysis, end, frame, packet, point);
		/* An interface that sends on what it received shows each packet twice. */
		if (end->direction != frame->direction)
			return;
		note_first_sighting(analysis, &event, packet, point);
	}

	if (end->peer && !end->waiting && !end->peer->waiting && event.reuse != REUSE_MAY_START) {
		follow(analysis, &event);
	} else if (MAKE_ROOM(memory, &analysis->waiting)) {
		end->waiting++;
		analysis->waiting.items[analysis->waiting.count++] = event;
		if (analysis->waiting.count >= analysis->patience)
			follow_waiting(analysis, false);
	}
}

/* It goes the way of the acknowledgements, to the QP that is to slow down. */
static void take_cnp(struct analysis *analysis, struct stream_key key)
{
	struct memory *memory = &analysis->context.memory;
	struct stream *stream;
	struct end *end;

	key.kind = HWCNT_ROCE_RC;
	stream = streams_find(&analysis->streams, memory, &key);
	end = stream ? streams_end(&analysis->streams, memory, stream) : NULL;
	if (end)
		end->latest_cnps++;
}

static void count_in_row(struct qp_row *row, const struct hwcnt_frame *frame,
			 const struct hwcnt_roce_packet *packet)
{
	row->direction = frame->direction;
	row->packets++;
	row->bytes += frame->bytes;
	if (packet->source_qp)
		row->source_qp = packet->source_qp;
	for (u32 events = packet->events; events; events &= events - 1)
		row->events[__builtin_ctz(events)]++;
}

void analysis_add(struct analysis *analysis, const struct hwcnt_frame *frame,
		  const struct hwcnt_roce_packet *packet, const struct capture_point *point)
{
	const struct stream_key key = { packet->source,
					packet->destination,
					packet->dest_qp,
					packet->kind,
					point->vlan_tci & VLAN_ID_MASK,
					point->vni };
	struct stream *stream;

	if (packet->kind == HWCNT_ROCE_MALFORMED ||
	    (point->is_copy && (!packet->has_bth || packet->role == HWCNT_ROLE_NONE)))
		return;
	if (!packet->has_bth) {
		analysis->totals.cut_headers++;
		return;
	}
	stream = streams_find(&analysis->streams, &analysis->context.memory, &key);
	if (!point->is_copy) {
		timeline_add(&analysis->totals.timeline, frame->time_ns, TIMELINE_MARKS,
			     packet->events >> HWCNT_EVENT_CE & 1);
		if (stream)
			count_in_row(&stream->row, frame, packet);
		else
			analysis->totals.unlisted_packets++;
	}

	/* A CNP or a set-up that gets no row still belongs to a connection that has one. */
	if (stream && packet->role != HWCNT_ROLE_NONE)
		take_reliable(analysis, stream, frame, packet, point);
	else if (packet->kind == HWCNT_ROCE_CNP)
		take_cnp(analysis, key);
	else if (packet->kind == HWCNT_ROCE_UD && packet->dest_qp == MANAGEMENT_QP)
		setups_take(&analysis->setups, &analysis->streams, &analysis->context.memory, frame,
			    packet, key);
}

void analysis_add_pause(struct analysis *analysis, u64 time_ns)
{
	timeline_add(&analysis->totals.timeline, time_ns, TIMELINE_PAUSES, 1);
}

void analysis_add_clock_jump(struct analysis *analysis)
{
	analysis->clock_jumps++;
}

/* Its own times need not show it: a silence can hide a step back. */
static bool spans_clock_jump(const struct clocks *own, const struct clocks *peer)
{
	return MIN(own->jumps_before_first, peer->jumps_before_first) !=
	       MAX(own->jumps_before_last, peer->jumps_before_last);
}

/* Files that share no packet cannot be aligned, as when each has one direction. */
static bool is_unaligned(const struct clocks *own, const struct clocks *peer, bool has_copies)
{
	if (own->has_several || peer->has_several || own->clock != peer->clock)
		return true;
	return !has_copies &&
	       (own->highest_file < peer->lowest_file || peer->highest_file < own->lowest_file);
}

/* A mark that was made between two capture points is in the later one alone. */
static u64 marks_of(const struct end *end)
{
	return MAX(end->ce_marks, end->far_ce_marks);
}

/* Whether @other has timed out in vain since the retries of @own began. */
static bool retry_together(const struct retries *own, const struct retries *other)
{
	return other->at_one_interval && !other->is_answered &&
	       other->last_ns + own->count * own->interval_ns > own->last_ns + own->interval_ns;
}

static void describe(const struct end *end, struct connection *connection)
{
	const struct stream_key *key = &end->stream->key;
	const struct end *peer = end->peer;
	const struct clocks *other = peer && peer->has_packets ? &peer->clocks : &end->clocks;

	*connection = (struct connection){
		.requester.address = key->source,
		.responder = { key->destination, key->number },
		.pairing = end->pairing,
		.setup = end->setup,
		.path = end->path,
		.ce_marks = marks_of(end),
		.return_cnps = end->cnps + end->latest_cnps,
		.is_unaligned = is_unaligned(&end->clocks, other, end->requester->far.has_requests),
		.may_have_responses = !peer && end->may_have_responses,
	};
	if (peer) {
		connection->requester.qp = peer->stream->key.number;
		connection->cnps = peer->cnps + peer->latest_cnps;
		connection->return_ce_marks = marks_of(peer);
	}
	if (peer && peer->requester)
		connection->return_path_mtu = peer->requester->sequence.path_mtu;
	requester_describe(end->requester,
			   !connection->is_unaligned && !spans_clock_jump(&end->clocks, other),
			   connection);
	if (peer && peer->requester)
		connection->is_responder_retrying =
			retry_together(&connection->retries, &peer->requester->progress.retries);
}

static void note_doubts(struct analysis_totals *totals, const struct end *end,
			const struct connection *connection)
{
	const struct connection_counts *counts = &connection->counts;
	bool has_gaps = end->stream->row.events[HWCNT_EVENT_GAP];

	totals->untimed_connections += counts->lacks_times && !connection->is_unaligned;
	totals->are_marks_in_doubt |= end->far_ce_marks > end->ce_marks;
	if (counts->selective_rewinds || counts->possible_reuses || connection->mtu_mismatch)
		totals->are_gaps_in_doubt = true;
	if (connection->is_unaligned && (has_gaps || counts->resent_packets))
		totals->are_gaps_in_doubt = true;
	/* Resends are duplicates if only the capture has missed what was in the gap. */
	if (!connection->pairing && has_gaps && counts->resent_packets)
		totals->are_gaps_in_doubt = true;
}

static int compare_ranked(const void *first, const void *second)
{
	const struct ranked *a = first, *b = second;

	for (size_t i = 0; i < sizeof(a->badness) / sizeof(*a->badness); i++)
		if (a->badness[i] != b->badness[i])
			return a->badness[i] < b->badness[i] ? 1 : -1;
	return (int)a->end->order - (int)b->end->order;
}

static void rank_connections(struct analysis *analysis)
{
	struct connection connection;
	size_t count = 0;

	analysis->totals.untimed_connections = 0;
	analysis->totals.are_gaps_in_doubt = false;
	free(analysis->ranking);
	analysis->ranking = memory_check(&analysis->context.memory,
					 calloc(analysis->requesters + 1, sizeof(struct ranked)));
	if (!analysis->ranking)
		return;
	for (u32 i = 0; i < analysis->streams.ends.count; i++) {
		const struct end *end = analysis->streams.ends.items[i];

		if (!end->requester)
			continue;
		describe(end, &connection);
		note_doubts(&analysis->totals, end, &connection);
		analysis->ranking[count++] = (struct ranked){
			end,
			{ connection.fatal_nak || connection.mtu_mismatch, connection.stalled_ns,
			  connection.counts.lacks_times ? connection.counts.resent_packets : 0,
			  connection.payload_bytes }
		};
	}
	qsort(analysis->ranking, count, sizeof(struct ranked), compare_ranked);
	analysis->totals.connections = count;
}

/* Those that only a set-up or a CNP has named have no packet, and so come last. */
static int compare_streams(const void *first, const void *second)
{
	const struct stream *a = *(struct stream *const *)first,
			    *b = *(struct stream *const *)second;

	return (a->row.bytes < b->row.bytes) - (a->row.bytes > b->row.bytes) ?:
		       (int)a->order - (int)b->order;
}

const struct analysis_totals *analysis_settle(struct analysis *analysis)
{
	struct analysis_totals *totals = &analysis->totals;
	struct stream **streams = analysis->streams.all.items;

	follow_waiting(analysis, true);
	rank_connections(analysis);
	totals->rows = analysis->streams.all.count;
	if (totals->rows)
		qsort(streams, totals->rows, sizeof(struct stream *), compare_streams);
	while (totals->rows && !streams[totals->rows - 1]->row.packets)
		totals->rows--;
	totals->setups = analysis->setups.all.count;
	totals->unlisted_setups = analysis->setups.unlisted;
	return analysis->context.memory.has_run_out ? NULL : totals;
}

const struct qp_row *analysis_row(const struct analysis *analysis, size_t index)
{
	return &analysis->streams.all.items[index]->row;
}

void analysis_connection(const struct analysis *analysis, size_t index,
			 struct connection *connection)
{
	describe(analysis->ranking[index].end, connection);
}

size_t analysis_trace(const struct analysis *analysis, size_t index,
		      const struct trace_point **points)
{
	const struct trace *trace = &analysis->ranking[index].end->requester->trace;

	*points = trace->points.items;
	return trace->points.count;
}

const struct setup *analysis_setup(const struct analysis *analysis, size_t index)
{
	return analysis->setups.all.items[index];
}
