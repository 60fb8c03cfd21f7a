/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A stream is the packets from one address to one QP. An end is the part of a reliable stream that
 * belongs to one connection, since QP numbers are used again. Two ends that are paired are the two
 * ways of a connection, and each may carry both requests and responses.
 */
#ifndef CONNECTIONS_STREAMS_H
#define CONNECTIONS_STREAMS_H

#include "flow.h"

#define HASH_NONFATAL_OOM 1
/* This is on every frame's path, and uthash's own hash goes through the key a byte at a time. */
#define HASH_FUNCTION(key, size, hash) ((hash) = hash_stream_key(key))
#include <uthash.h>

struct stream_key {
	union hwcnt_address source;
	union hwcnt_address destination;
	u32 number; /* a QP, or the ID that a set-up has at its source */
	u32 kind;
};

static inline unsigned int hash_stream_key(const struct stream_key *key)
{
	const u64 odd = 0x9e3779b97f4a7c15;
	u64 hash = key->number;

	for (int i = 0; i < 2; i++) {
		hash = (hash ^ hash >> 32 ^ key->source.words[i]) * odd;
		hash = (hash ^ hash >> 32 ^ key->destination.words[i]) * odd;
	}
	return (hash ^ hash >> 32) * odd >> 32;
}

struct stream {
	struct stream_key key;
	UT_hash_handle hh;
	struct end *end; /* the latest, or NULL */
	u32 order; /* of its first packet */
	struct qp_row row;
};

/* The PSNs of an end's requests, or of its responses, as they come. */
struct span {
	u32 first;
	u32 highest;
	u32 reach; /* how many more the longest read could take */
	bool is_used;
};

struct end {
	struct stream *stream;
	struct end *peer; /* or NULL */
	struct setup *setup; /* or NULL */
	struct flow *flow; /* NULL until a request has been followed */
	struct hwcnt_responder responder;
	struct span requests, responses;
	u64 ce_marks, cnps;
	u64 jumps_before_first, jumps_before_last; /* of the capture's clock, at its packets */
	u32 order;
	u32 waiting; /* its events that are yet to be followed */
	u32 scratch; /* for the pairing */
	u16 source_port;
	u8 direction;
	u8 pairing; /* enum pairing */
	bool has_many_ports;
	bool is_over;
};

struct streams {
	struct stream *table;
	struct stream *recent; /* or NULL */
	LIST_OF(struct stream *) all;
	LIST_OF(struct end *) ends;
};

/* Each makes what is missing, and returns NULL at the limit or if memory runs out. */
struct stream *streams_find(struct streams *streams, struct memory *memory,
			    const struct stream_key *key);
struct end *streams_end(struct streams *streams, struct memory *memory, struct stream *stream);
/* The stream's next packet is of a new connection, and so is the next that comes back. */
void stream_restart(struct stream *stream);
/* Whether @event, from @source_port, cannot be of the same connection as the end's others. */
bool end_is_left_by(const struct end *end, const struct event *event, u16 source_port);
void end_note(struct end *end, const struct event *event, u16 source_port);
void ends_pair(struct end *a, struct end *b, enum pairing how);
void streams_release(struct streams *streams);

#endif
