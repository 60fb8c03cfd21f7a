/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A stream is the packets from one address to one QP. An end is the part of a reliable stream that
 * belongs to one connection, since QP numbers are used again. Two ends that are paired are the two
 * ways of a connection, and each may carry both requests and responses.
 */
#ifndef CONNECTIONS_STREAMS_H
#define CONNECTIONS_STREAMS_H

#include "lanes.h"
#include "requester.h"
#include "reuse_signs.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* It has no padding. */
struct stream_key {
	union hwcnt_address source;
	union hwcnt_address destination;
	u32 number; /* a QP, or the ID that a set-up has at its source */
	u32 kind;
	u32 vlan, vni; /* tenants can have the same addresses and QP numbers */
};

#define KEY_WORDS (sizeof(struct stream_key) / sizeof(u32))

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

/* Which times an end's packets have. */
struct clocks {
	u64 jumps_before_first, jumps_before_last; /* of the capture's clock */
	u32 clock; /* as in struct capture_point */
	u32 lowest_file, highest_file;
	bool has_several;
};

struct end {
	struct stream *stream;
	struct end *peer; /* or NULL */
	struct end *successor; /* takes its waiting events, from where its QP was used again */
	struct setup *setup; /* or NULL */
	struct requester *requester; /* NULL until a request has been followed */
	struct hwcnt_responder responder;
	struct span requests, responses;
	struct reuse reuse;
	struct lanes lanes;
	struct network_path path;
	struct clocks clocks;
	u64 ce_marks, far_ce_marks, cnps;
	u32 latest_cnps; /* since its latest event, and not in @cnps */
	u32 order;
	u32 waiting; /* its events that are yet to be followed */
	u32 scratch; /* for the pairing */
	u8 direction;
	u8 pairing; /* enum pairing */
	bool has_packets;
	bool may_have_responses;
	bool is_over;
};

struct streams {
	u32 seed[KEY_WORDS]; /* random, so that no capture can have keys that are made to collide */
	struct stream *table;
	struct stream *recent; /* or NULL */
	LIST_OF(struct stream *) all;
	LIST_OF(struct end *) ends;
};

unsigned int streams_hash(const struct streams *streams, const struct stream_key *key);
/* Each makes what is missing, and returns NULL at the limit or if memory runs out. */
struct stream *streams_find(struct streams *streams, struct memory *memory,
			    const struct stream_key *key);
struct end *streams_end(struct streams *streams, struct memory *memory, struct stream *stream);
/* Of @stream, without making it the latest. */
struct end *streams_add_end(struct streams *streams, struct memory *memory, struct stream *stream);
/* The stream's next packet is of a new connection, and so is the next that comes back. */
void stream_restart(struct stream *stream);
/* Whether @event, from @source_port, cannot be of the same connection as the end's others. */
bool end_is_left_by(const struct end *end, const struct event *event, u16 source_port);
void end_note(struct end *end, const struct event *event);
void ends_pair(struct end *a, struct end *b, enum pairing how);
void streams_release(struct streams *streams);

#endif
