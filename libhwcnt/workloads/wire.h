/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Gives a QP the packets that a hwcnt device has seen of it on the wire. */
#ifndef HWCNT_WORKLOADS_WIRE_H
#define HWCNT_WORKLOADS_WIRE_H

#include "followed.h"
#include "sources/streams.h"

struct wire_streams {
	struct watched_stream *streams; /* in the order of their QPs */
	size_t count;
};

/* Takes the device's streams as they are now. Returns false if memory runs out. */
bool wire_update(struct wire_streams *wire, const struct stream_counts *streams, size_t count,
		 bool is_first);
/* Takes Ethernet headers and tags out of this pass's bytes. */
void wire_omit_link_headers(struct wire_streams *wire);
/* Of this pass, whoever's they are. */
uint64_t wire_total(const struct wire_streams *wire, bool is_sent, enum stream_count count);
/* A packet that is sent names only the peer's QP, and other peers may have the same number. */
void wire_find_peers(const struct wire_streams *wire, struct followed_qp *qps, size_t count);
/* Returns false if some packets were of none of @qps, nor of management. */
bool wire_claim(struct wire_streams *wire, struct accounts *accounts, struct followed_qp *qps,
		size_t count);
/* The counters that it claims. */
definition_set wire_definitions(void);
void wire_free(struct wire_streams *wire);

#endif
