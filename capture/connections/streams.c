// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "streams.h"

#define MOST_REACH (HWCNT_PSN_MASK / 2 - HWCNT_PSN_WINDOW)

/* NH, the universal hash of UMAC. This is on every frame's path, and uthash's own is slow. */
unsigned int streams_hash(const struct streams *streams, const struct stream_key *key)
{
	u32 words[KEY_WORDS];
	u64 sum = 0;

	memcpy(words, key, sizeof(words));
#pragma GCC unroll 6
	for (size_t i = 0; i < KEY_WORDS; i += 2)
		sum += (u64)(words[i] + streams->seed[i]) * (words[i + 1] + streams->seed[i + 1]);
	return (sum ^ sum >> 32) * 0x9e3779b97f4a7c15 >> 32;
}

struct stream *streams_find(struct streams *streams, struct memory *memory,
			    const struct stream_key *key)
{
	struct stream *stream = streams->recent;
	unsigned int hash;

	if (stream && !memcmp(&stream->key, key, sizeof(*key)))
		return stream;
	hash = streams_hash(streams, key);
	HASH_FIND_BYHASHVALUE(hh, streams->table, key, sizeof(*key), hash, stream);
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
				       .kind = key->kind,
				       .vlan = key->vlan,
				       .vni = key->vni };
	streams->all.items[streams->all.count++] = stream;
	HASH_ADD_BYHASHVALUE(hh, streams->table, key, sizeof(*key), hash, stream);
	return memory_check(memory, stream->hh.tbl) ? stream : NULL;
}

struct end *streams_add_end(struct streams *streams, struct memory *memory, struct stream *stream)
{
	struct end *end;

	if (streams->ends.count == 2 * ANALYSIS_LIMIT || !MAKE_ROOM(memory, &streams->ends))
		return NULL;
	end = memory_check(memory, calloc(1, sizeof(*end)));
	if (!end)
		return NULL;
	end->stream = stream;
	end->order = streams->ends.count;
	streams->ends.items[streams->ends.count++] = end;
	return end;
}

struct end *streams_end(struct streams *streams, struct memory *memory, struct stream *stream)
{
	if (!stream->end || stream->end->is_over)
		stream->end = streams_add_end(streams, memory, stream);
	return stream->end;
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

	if (!span->is_used)
		return false;
	/* Many programs start every QP at one PSN. Only the port shows that the peer is new. */
	if (event->psn == span->first && source_port != end->path.source_port &&
	    !end->path.has_many_ports && reuse_follows_pause(&end->reuse, event))
		return true;
	/* Once it is paired, a response may lag far behind. */
	if (event->is_response && end->peer)
		return false;
	return abs(distance) > HWCNT_PSN_WINDOW + (s64)span->reach;
}

void end_note(struct end *end, const struct event *event)
{
	struct span *span = event->is_response ? &end->responses : &end->requests;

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

		if (end->requester)
			requester_release(end->requester);
		free(end->requester);
		free(end);
	}
	free(streams->all.items);
	free(streams->ends.items);
}
