// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <sys/param.h>

#include "bytes.h"
#include "iwarp.h"
#include "mpa.h"

#define BUCKETS 65536
#define MOST_STREAMS 262144
#define MOST_HELD_BYTES (64 << 20)
#define MOST_HELD_SEGMENTS 8192 /* of one stream, since they are searched */

#define TCP_SIZE 20
#define TCP_SYN 0x02
#define TCP_ACK 0x10
#define HANDSHAKE_SIZE 20
#define HANDSHAKE_KEY_SIZE 16
#define HANDSHAKE_REPLY "MPA ID Rep Frame"
#define WANTS_MARKERS 0x80
#define REJECTS 0x20

/* A segment that came before an earlier one. */
struct held {
	struct held *next;
	struct segment segment;
	u8 data[];
};

struct tcp_key {
	u8 source[16], destination[16];
	u16 source_port, destination_port;
};

struct tcp_stream {
	struct tcp_stream *next;
	struct tcp_key key;
	u8 address_size;
	bool is_open;
	bool is_responder; /* it sent the handshake's reply */
	bool has_failed;
	bool wants_markers; /* in what it receives */
	u32 base; /* the sequence number of offset 0 */
	u64 taken; /* the offset up to which all was read, or given up */
	struct held *first, *last;
	u32 held_count;
	struct mpa mpa;
};

static struct tcp_key key_of(const struct view *view, const u8 *tcp, bool is_reversed)
{
	struct tcp_key key = { .source_port = be16_at(tcp + (is_reversed ? 2 : 0)),
			       .destination_port = be16_at(tcp + (is_reversed ? 0 : 2)) };

	memcpy(key.source, is_reversed ? view->destination : view->source, view->address_size);
	memcpy(key.destination, is_reversed ? view->source : view->destination, view->address_size);
	return key;
}

/* Returns the link to the stream, or the empty one where it belongs. */
static struct tcp_stream **find(struct iwarp *iwarp, const struct tcp_key *key)
{
	u64 hash = (u64)key->source_port << 16 | key->destination_port;
	struct tcp_stream **link;

	for (u32 i = 0; i < sizeof(key->source); i += sizeof(u64))
		hash = mix(mix(hash, be64_at(key->source + i)), be64_at(key->destination + i));
	link = &iwarp->buckets[hash % BUCKETS];
	while (*link && memcmp(&(*link)->key, key, sizeof(*key)) != 0)
		link = &(*link)->next;
	return link;
}

static union hwcnt_address address_of(const u8 *bytes, u8 size)
{
	union hwcnt_address address = { .bytes = { [10] = 0xff, 0xff } };

	memcpy(address.bytes + sizeof(address) - size, bytes, size);
	return address;
}

static bool is_same_failure(const struct iwarp_failure *a, const struct iwarp_failure *b)
{
	return !memcmp(&a->initiator, &b->initiator, sizeof(a->initiator)) &&
	       !memcmp(&a->responder, &b->responder, sizeof(a->responder)) && a->port == b->port &&
	       a->is_rejected == b->is_rejected && a->is_by_responder == b->is_by_responder &&
	       a->has_reason == b->has_reason && a->layer == b->layer && a->type == b->type &&
	       a->code == b->code;
}

static void list_failure(struct iwarp_totals *totals, const struct iwarp_failure *failure)
{
	u32 i = 0;

	while (i < totals->failure_count && !is_same_failure(&totals->failures[i], failure))
		i++;
	if (i == IWARP_FAILURES) {
		totals->unlisted_rejects += failure->is_rejected;
		totals->unlisted_terminates += !failure->is_rejected;
		return;
	}
	if (i == totals->failure_count)
		totals->failures[totals->failure_count++] = *failure;
	totals->failures[i].connections++;
}

/* A connection fails once, though each end may send a Terminate message. */
static void fail(struct iwarp *iwarp, struct tcp_stream *stream, bool is_rejected)
{
	const struct tcp_key *key = &stream->key;
	struct tcp_key back = { .source_port = key->destination_port,
				.destination_port = key->source_port };
	const struct tcp_key *from_initiator = stream->is_responder ? &back : key;
	struct iwarp_failure failure = { .is_rejected = is_rejected,
					 .is_by_responder = stream->is_responder };
	struct tcp_stream *opposite;

	if (stream->has_failed)
		return;
	memcpy(back.source, key->destination, sizeof(back.source));
	memcpy(back.destination, key->source, sizeof(back.destination));
	opposite = *find(iwarp, &back);
	stream->has_failed = true;
	if (opposite)
		opposite->has_failed = true;

	failure.initiator = address_of(from_initiator->source, stream->address_size);
	failure.responder = address_of(from_initiator->destination, stream->address_size);
	failure.port = from_initiator->destination_port;
	if (stream->mpa.reason_have == sizeof(stream->mpa.reason)) {
		failure.has_reason = true;
		failure.layer = stream->mpa.reason[0] >> 4;
		failure.type = stream->mpa.reason[0] & 0xf;
		failure.code = stream->mpa.reason[1];
	}
	list_failure(iwarp->totals, &failure);
}

static void take(struct iwarp *iwarp, struct tcp_stream *stream, struct segment segment)
{
	u64 old = stream->taken - MIN(stream->taken, segment.offset);

	if (old >= segment.length) {
		iwarp->totals->repeated_segments++;
		return;
	}
	if (segment.offset > stream->taken)
		iwarp->totals->breaks++;
	segment.offset += old;
	segment.length -= old;
	segment.data += MIN(old, segment.captured);
	segment.captured -= MIN(old, segment.captured);
	mpa_read(&stream->mpa, iwarp->totals, &segment);
	stream->taken = segment.offset + segment.length;
	if (mpa_has_terminated(&stream->mpa, stream->taken))
		fail(iwarp, stream, false);
}

/* Takes the held segments that are next, or that start by @offset. */
static void take_held(struct iwarp *iwarp, struct tcp_stream *stream, u64 offset)
{
	while (stream->first && stream->first->segment.offset <= MAX(offset, stream->taken)) {
		struct held *held = stream->first;

		stream->first = held->next;
		stream->held_count--;
		iwarp->held_bytes -= sizeof(*held) + held->segment.captured;
		take(iwarp, stream, held->segment);
		free(held);
	}
}

static bool hold(struct iwarp *iwarp, struct tcp_stream *stream, const struct segment *segment)
{
	struct held *held, **link = &stream->first;

	if (stream->held_count == MOST_HELD_SEGMENTS || iwarp->held_bytes > MOST_HELD_BYTES)
		return false;
	held = malloc(sizeof(*held) + segment->captured);
	if (!held)
		return false;
	held->segment = *segment;
	held->segment.data = memcpy(held->data, segment->data, segment->captured);
	if (stream->first && stream->last->segment.offset <= segment->offset)
		link = &stream->last->next;
	while (*link && (*link)->segment.offset <= segment->offset)
		link = &(*link)->next;
	held->next = *link;
	*link = held;
	if (!held->next)
		stream->last = held;
	stream->held_count++;
	iwarp->held_bytes += sizeof(*held) + segment->captured;
	return true;
}

static s64 offset_of(const struct tcp_stream *stream, u32 sequence)
{
	return (s64)stream->taken + (int32_t)(sequence - stream->base - (u32)stream->taken);
}

static void add_segment(struct iwarp *iwarp, struct tcp_stream *stream, u32 sequence,
			struct segment segment)
{
	s64 offset = offset_of(stream, sequence);
	u64 handshake = offset < 0 ? -offset : 0;

	if (handshake >= segment.length)
		return;
	segment.offset = offset + handshake;
	segment.length -= handshake;
	segment.data += MIN(handshake, segment.captured);
	segment.captured -= MIN(handshake, segment.captured);
	if (segment.offset > stream->taken) {
		if (hold(iwarp, stream, &segment))
			return;
		take_held(iwarp, stream, segment.offset);
	}
	take(iwarp, stream, segment);
	take_held(iwarp, stream, 0);
}

static bool is_handshake(const struct segment *segment)
{
	return segment->captured >= HANDSHAKE_SIZE &&
	       (!memcmp(segment->data, "MPA ID Req Frame", HANDSHAKE_KEY_SIZE) ||
		!memcmp(segment->data, HANDSHAKE_REPLY, HANDSHAKE_KEY_SIZE));
}

static void open_stream(struct iwarp *iwarp, struct tcp_stream **link, const struct tcp_key *key,
			u8 address_size, u32 sequence, const u8 *handshake)
{
	struct tcp_stream *stream = *link;
	u32 base = sequence + HANDSHAKE_SIZE + be16_at(handshake + 18);

	if (stream && stream->is_open && stream->base == base)
		return;
	if (!stream && iwarp->count == MOST_STREAMS) {
		iwarp->totals->breaks++;
		return;
	}
	if (!stream) {
		stream = *link = calloc(1, sizeof(*stream));
		iwarp->has_run_out |= !stream;
		if (!stream)
			return;
		iwarp->count++;
	}
	take_held(iwarp, stream, UINT64_MAX);
	*stream = (struct tcp_stream){ .next = stream->next,
				       .key = *key,
				       .address_size = address_size,
				       .is_open = true,
				       .is_responder = !memcmp(handshake, HANDSHAKE_REPLY,
							       HANDSHAKE_KEY_SIZE),
				       .wants_markers = handshake[16] & WANTS_MARKERS,
				       .base = base };
	iwarp->totals->streams++;
	if (stream->is_responder && handshake[16] & REJECTS)
		fail(iwarp, stream, true);
}

bool iwarp_add(struct iwarp *iwarp, const struct hwcnt_frame *frame, const struct view *view)
{
	u32 captured = MIN(frame->captured, view->end), start;
	struct tcp_stream **link, *stream, *opposite;
	struct segment segment;
	struct tcp_key key;
	const u8 *tcp;

	if (view->payload + TCP_SIZE > captured)
		return false;
	tcp = frame->data + view->payload;
	start = view->payload + 4 * (tcp[12] >> 4);
	if (start < view->payload + TCP_SIZE || start > view->end)
		return false;
	segment = (struct segment){ .length = view->end - start,
				    .captured = captured - MIN(captured, start),
				    .data = frame->data + MIN(captured, start),
				    .frame_bytes = frame->bytes };
	if (!iwarp->buckets && is_handshake(&segment)) {
		iwarp->buckets = calloc(BUCKETS, sizeof(struct tcp_stream *));
		iwarp->has_run_out |= !iwarp->buckets;
	}
	if (!iwarp->buckets)
		return false;

	key = key_of(view, tcp, false);
	link = find(iwarp, &key);
	if (is_handshake(&segment))
		open_stream(iwarp, link, &key, view->address_size, be32_at(tcp + 4), segment.data);
	stream = *link;
	/* The ports are in use again, perhaps by another protocol. */
	if (stream && tcp[13] & TCP_SYN && stream->taken)
		stream->is_open = false;
	if (!stream || !stream->is_open)
		return false;

	key = key_of(view, tcp, true);
	opposite = *find(iwarp, &key);
	stream->mpa.direction = frame->direction;
	stream->mpa.has_markers = opposite && opposite->wants_markers;
	add_segment(iwarp, stream, be32_at(tcp + 4), segment);
	/* What the receiver has, and the capture lacks, will not come again. */
	if (opposite && tcp[13] & TCP_ACK)
		take_held(iwarp, opposite, MAX(offset_of(opposite, be32_at(tcp + 8)), 0));
	return true;
}

void iwarp_flush(struct iwarp *iwarp)
{
	for (u32 i = 0; iwarp->held_bytes && i < BUCKETS; i++)
		for (struct tcp_stream *stream = iwarp->buckets[i]; stream; stream = stream->next)
			take_held(iwarp, stream, UINT64_MAX);
}

void iwarp_release(struct iwarp *iwarp)
{
	iwarp_flush(iwarp);
	for (u32 i = 0; iwarp->buckets && i < BUCKETS; i++) {
		for (struct tcp_stream *stream = iwarp->buckets[i], *next; stream; stream = next) {
			next = stream->next;
			free(stream);
		}
	}
	free(iwarp->buckets);
}
