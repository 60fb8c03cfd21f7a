/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Gives a QP the packets that a hwcnt device has seen of it on the wire. */
#ifndef HWCNT_WORKLOADS_WIRE_H
#define HWCNT_WORKLOADS_WIRE_H

#include "followed.h"
#include "sources/streams.h"

struct wire {
	struct watched_stream *streams; /* in the order of their QPs */
	size_t count;
};

/* Takes the device's streams as they are now. Returns false if memory runs out. */
bool wire_update(struct wire *wire, const struct stream *streams, size_t count, bool is_first);
/* Takes Ethernet headers and tags out of this pass's bytes. */
void wire_omit_link_headers(struct wire *wire);
/* The packets of this pass, whoever sent them. */
uint64_t wire_sent(const struct wire *wire);
/* A packet that is sent names only the peer's QP, and other peers may have the same number. */
void wire_find_peers(const struct wire *wire, struct followed_qp *qps, size_t count);
/* Returns whether the device has ever seen the QP. */
bool wire_claim(struct wire *wire, struct accounts *accounts, struct followed_qp *qp);
/* Whether packets that no QP has taken went to the number of this one's peer. */
bool wire_may_hold(const struct wire *wire, const struct followed_qp *qp);
/* Marks all that it claims for @account in this pass as estimates. */
void wire_doubt(struct accounts *accounts, struct account *account);
/* The counters that it claims. */
definition_set wire_definitions(void);
void wire_free(struct wire *wire);

#endif
