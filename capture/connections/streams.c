// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "streams.h"

#define MOST_REACH (HWCNT_PSN_MASK / 2 - HWCNT_PSN_WINDOW)

struct stream *streams_find(struct streams *streams, struct memory *memory,
			    const struct stream_key *key)
{
	struct stream *stream = streams->recent;

	if (stream && !memcmp(&stream->key, key, sizeof(*key)))
		return stream;
	HASH_FIND(hh, streams->table, key, sizeof(*key), stream);
	if (stream)
		return streams->recent = stream;
	if (streams->all.count == ANALYSIS_LIMIT || !MAKE_ROOM(memory, &streams->all))
		return NULL;
	stream = memory_check(memory, calloc(1, sizeof(*stream)));
	if (!stream)
		return NULL;
	stream->key = *key;
	stream->order = streams->all.count;
	stream->row = (struct qp_row){ .source = key->source,
				       .destination = key->destination,
				       .dest_qp = key->number,
				       .kind = key->kind };
	streams->all.items[streams->all.count++] = stream;
	HASH_ADD(hh, streams->table, key, sizeof(*key), stream);
	return memory_check(memory, stream->hh.tbl) ? stream : NULL;
}

struct end *streams_end(struct streams *streams, struct memory *memory, struct stream *stream)
{
	struct end *end = stream->end;

	if (end && !end->is_over)
		return end;
	if (streams->ends.count == 2 * ANALYSIS_LIMIT || !MAKE_ROOM(memory, &streams->ends))
		return NULL;
	end = memory_check(memory, calloc(1, sizeof(*end)));
	if (!end)
		return NULL;
	end->stream = stream;
	end->order = streams->ends.count;
	streams->ends.items[streams->ends.count++] = end;
	return stream->end = end;
}

void stream_restart(struct stream *stream)
{
	struct end *end = stream->end;

	if (!end)
		return;
	end->is_over = true;
	if (end->peer)
		end->peer->is_over = true;
}

bool end_is_left_by(const struct end *end, const struct event *event, u16 source_port)
{
	const struct span *span = event->is_response ? &end->responses : &end->requests;
	s32 distance = hwcnt_psn_distance(event->psn, span->highest);

	/* Once it is paired, a response cannot start a connection, and may lag far behind. */
	if (!span->is_used || (event->is_response && end->peer))
		return false;
	if (abs(distance) > HWCNT_PSN_WINDOW + (s64)span->reach)
		return true;
	/* Many programs start every QP at one PSN. Only the port shows that the peer is new. */
	return event->psn == span->first && source_port != end->source_port && !end->has_many_ports;
}

void end_note(struct end *end, const struct event *event, u16 source_port)
{
	struct span *span = event->is_response ? &end->responses : &end->requests;

	if (!end->requests.is_used && !end->responses.is_used)
		end->source_port = source_port;
	end->has_many_ports |= source_port != end->source_port;
	if (!span->is_used)
		*span = (struct span){ event->psn, event->psn, 0, true };
	if (hwcnt_psn_distance(event->psn, span->highest) > 0)
		span->highest = event->psn;
	if (event->operation == OPERATION_READ && !event->is_response)
		span->reach = MAX(span->reach, MIN(event->word / HWCNT_MIN_PATH_MTU, MOST_REACH));
}

void ends_pair(struct end *a, struct end *b, enum pairing how)
{
	a->peer = b;
	b->peer = a;
	a->pairing = b->pairing = how;
	a->stream->row.source_qp = b->stream->key.number;
	b->stream->row.source_qp = a->stream->key.number;
}

void streams_release(struct streams *streams)
{
	HASH_CLEAR(hh, streams->table);
	for (u32 i = 0; i < streams->all.count; i++)
		free(streams->all.items[i]);
	for (u32 i = 0; i < streams->ends.count; i++) {
		struct end *end = streams->ends.items[i];

		if (end->flow)
			flow_release(end->flow);
		free(end->flow);
		free(end);
	}
	free(streams->all.items);
	free(streams->ends.items);
}
