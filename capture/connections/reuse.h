/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Tells a new connection between the same two QPs from a retransmission. Their requests can be
 * equal, but a responder's MSN counts from 0 again in the one, and stays where it was in the other.
 */
#ifndef CONNECTIONS_REUSE_H
#define CONNECTIONS_REUSE_H

#include "streams.h"

/* Gives new ends to those of the waiting @events that belong to a new connection. */
void split_reused_ends(struct streams *streams, struct memory *memory, struct event *events,
		       u32 count);
/* After that call: whether the event at @index, of a paired end, may yet belong to a new one. */
bool reuse_is_open(const struct end *end, u32 index);

#endif
