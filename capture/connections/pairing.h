/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds which requests the unpaired responses answer. It leaves them unpaired sooner than guess. */
#ifndef CONNECTIONS_PAIRING_H
#define CONNECTIONS_PAIRING_H

#include "streams.h"

/* @events are those that have yet to be followed, in their order. */
void pair_ends(const struct event *events, u32 count, struct memory *memory);

#endif
