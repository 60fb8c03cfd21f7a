// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A connection's packets wait until its two ways are paired, so that no response is lost to it.
 * Those that cannot be paired are followed without, when too many have gathered.
 */
#include <sys/param.h>

#include "cm.h"
#include "pairing.h"

#define FEWEST_WAITING 4096
#define MOST_WAITING (1 << 20)
#define SPARE_MEMORY (32 << 20)
#define MANAGEMENT_QP 1

struct ranked {
	const struct end *end;
	u64 badness[4];
};

struct analysis {
	struct commons commons;
	struct streams streams;
	struct setups setups;
	LIST_OF(struct event) waiting;
	u32 patience; /* how many may wait before the next attempt at pairing */
	u32 flows;
	u64 clock_jumps;
	struct analysis_totals totals;
	struct ranked *ranking;
};

struct analysis *analysis_new(bool with_traces)
{
	struct analysis *analysis = calloc(1, sizeof(*analysis));

	if (!analysis)
		return NULL;
	analysis->commons = (struct commons){ { .spare = SPARE_MEMORY },
					      &analysis->totals.timeline,
					      with_traces };
	analysis->patience = FEWEST_WAITING;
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

static bool start_flow(struct analysis *analysis, struct end *end)
{
	if (analysis->flows == ANALYSIS_LIMIT) {
		analysis->totals.unlisted_packets++;
		return false;
	}
	end->flow = memory_check(&analysis->commons.memory, calloc(1, sizeof(*end->flow)));
	if (!end->flow)
		return false;
	analysis->flows++;
	if (end->setup)
		end->flow->path_mtu = end->responder.path_mtu = end->setup->path_mtu;
	return true;
}

static void follow(struct analysis *analysis, const struct event *event)
{
	struct end *end = event->end, *asker = end->peer;
	struct hwcnt_roce_packet packet;

	event_as_packet(event, &packet);
	if (!event->is_response && (end->flow || start_flow(analysis, end))) {
		count_sequence(analysis, end, hwcnt_responder_take(&end->responder, &packet));
		flow_take_request(end->flow, &analysis->commons, event, end->peer);
	} else if (event->is_response && asker && asker->flow) {
		count_sequence(analysis, asker, hwcnt_responder_answer(&asker->responder, &packet));
		flow_take_response(asker->flow, &analysis->commons, event);
	} else if (event->is_response && !asker) {
		analysis->totals.unpaired_responses++;
	}
}

static void follow_waiting(struct analysis *analysis, bool follows_unpaired)
{
	struct event *events = analysis->waiting.items;
	u32 kept = 0, unpaired = 0;

	pair_ends(events, analysis->waiting.count, &analysis->commons.memory);
	for (u32 i = 0; i < analysis->waiting.count; i++)
		unpaired += !events[i].end->peer;
	follows_unpaired |= unpaired > MOST_WAITING / 2;
	for (u32 i = 0; i < analysis->waiting.count; i++) {
		if (!events[i].end->peer && !follows_unpaired) {
			events[kept++] = events[i];
			continue;
		}
		events[i].end->waiting--;
		follow(analysis, &events[i]);
	}
	analysis->waiting.count = kept;
	/* What could not be paired from so much will not be from a little. */
	analysis->patience = MIN(MAX(FEWEST_WAITING, 4 * unpaired), MOST_WAITING);
}

static void take_reliable(struct analysis *analysis, struct stream *stream,
			  const struct hwcnt_frame *frame, const struct hwcnt_roce_packet *packet)
{
	struct memory *memory = &analysis->commons.memory;
	struct event event = event_of(frame, packet);
	struct end *end = stream->end;

	analysis->totals.cut_headers += event_is_cut(&event);
	if (end && !end->is_over && end_is_left_by(end, &event, packet->source_port))
		stream_restart(stream);
	end = event.end = streams_end(&analysis->streams, memory, stream);
	if (!end) {
		analysis->totals.unlisted_packets++;
		return;
	}
	if (!end->requests.is_used && !end->responses.is_used) {
		end->direction = frame->direction;
		end->jumps_before_first = analysis->clock_jumps;
		if (end->setup && end->setup->outcome == SETUP_REPLIED)
			end->setup->outcome = SETUP_ESTABLISHED;
	}
	/* An interface that sends on what it received shows each packet twice. */
	if (end->direction != frame->direction)
		return;
	end_note(end, &event, packet->source_port);
	end->jumps_before_last = analysis->clock_jumps;
	end->ce_marks += packet->events >> HWCNT_EVENT_CE & 1;

	if (end->peer && !end->waiting && !end->peer->waiting) {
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
	struct memory *memory = &analysis->commons.memory;
	struct stream *stream;
	struct end *end;

	key.kind = HWCNT_ROCE_RC;
	stream = streams_find(&analysis->streams, memory, &key);
	end = stream ? streams_end(&analysis->streams, memory, stream) : NULL;
	if (end)
		end->cnps++;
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
	const struct stream_key key = { packet->source, packet->destination, packet->dest_qp,
					packet->kind };
	struct stream *stream;

	if (packet->kind == HWCNT_ROCE_MALFORMED || point->is_copy)
		return;
	if (!packet->has_bth) {
		analysis->totals.cut_headers++;
		return;
	}
	timeline_add(&analysis->totals.timeline, frame->time_ns, TIMELINE_MARKS,
		     packet->events >> HWCNT_EVENT_CE & 1);
	stream = streams_find(&analysis->streams, &analysis->commons.memory, &key);
	if (stream)
		count_in_row(&stream->row, frame, packet);
	else
		analysis->totals.unlisted_packets++;

	/* A CNP or a set-up that gets no row still belongs to a connection that has one. */
	if (stream && packet->role != HWCNT_ROLE_NONE)
		take_reliable(analysis, stream, frame, packet);
	else if (packet->kind == HWCNT_ROCE_CNP)
		take_cnp(analysis, key);
	else if (packet->kind == HWCNT_ROCE_UD && packet->dest_qp == MANAGEMENT_QP)
		setups_take(&analysis->setups, &analysis->streams, &analysis->commons.memory, frame,
			    packet);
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
static bool spans_clock_jump(const struct end *end)
{
	const struct end *peer = end->peer;

	if (!peer || (!peer->requests.is_used && !peer->responses.is_used))
		peer = end;
	return MIN(end->jumps_before_first, peer->jumps_before_first) !=
	       MAX(end->jumps_before_last, peer->jumps_before_last);
}

static void describe(const struct end *end, struct connection *connection)
{
	const struct stream_key *key = &end->stream->key;
	const struct end *peer = end->peer;

	*connection = (struct connection){
		.requester = { key->source, peer ? peer->stream->key.number : 0 },
		.responder = { key->destination, key->number },
		.pairing = end->pairing,
		.setup = end->setup,
		.ce_marks = end->ce_marks,
		.cnps = peer ? peer->cnps : 0,
		.return_ce_marks = peer ? peer->ce_marks : 0,
		.return_cnps = end->cnps,
	};
	flow_describe(end->flow, spans_clock_jump(end), connection);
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
	free(analysis->ranking);
	analysis->ranking = memory_check(&analysis->commons.memory,
					 calloc(analysis->flows + 1, sizeof(struct ranked)));
	if (!analysis->ranking)
		return;
	for (u32 i = 0; i < analysis->streams.ends.count; i++) {
		const struct end *end = analysis->streams.ends.items[i];

		if (!end->flow)
			continue;
		describe(end, &connection);
		analysis->totals.untimed_connections += connection.counts.lacks_times;
		analysis->ranking[count++] = (struct ranked){
			end,
			{ connection.fatal_nak != 0, connection.stalled_ns,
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
	return analysis->commons.memory.has_run_out ? NULL : totals;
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
	const struct trace *trace = &analysis->ranking[index].end->flow->trace;

	*points = trace->points.items;
	return trace->points.count;
}

const struct setup *analysis_setup(const struct analysis *analysis, size_t index)
{
	return analysis->setups.all.items[index];
}
