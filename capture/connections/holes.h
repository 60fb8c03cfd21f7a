/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The PSNs of a connection that no captured request has had. Empty when zeroed. */
#ifndef CONNECTIONS_HOLES_H
#define CONNECTIONS_HOLES_H

#include "event.h"
#include "memory.h"

/* What the request before a hole says of it. */
struct brink {
	u32 write_left; /* the bytes of its write that are to come, or UNKNOWN_WORD */
	u8 operation;
	bool is_unfinished;
};

struct hole {
	s64 start, end;
	struct brink before;
	u8 next_operation; /* these two are of the request after it */
	u8 next_place;
};

struct holes {
	LIST_OF(struct hole) list; /* in order */
};

/* @previous is that of the request just before, or NULL. */
struct brink brink_after(const struct event *request, const struct brink *previous);

/* It overlaps no other. */
void holes_add(struct holes *holes, struct memory *memory, struct hole hole);
bool holes_have(const struct holes *holes, s64 psn);
/* Returns whether @psn was in one. */
bool holes_fill(struct holes *holes, struct memory *memory, s64 psn, u32 path_mtu,
		const struct event *request);
/* @psn is of the read before, which took more than could be known without the path MTU. */
void holes_give_to_read(struct holes *holes, s64 psn);
/* Once there are many, gives the oldest up, and adds them to @counts. */
void holes_limit(struct holes *holes, s64 acknowledged, u32 path_mtu,
		 struct connection_counts *counts);
/* Adds what they all must have held to @counts, and notes what cannot be known. */
void holes_account(const struct holes *holes, s64 acknowledged, u32 path_mtu,
		   struct connection_counts *counts);

#endif
