/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A ring in memory that the processes of one run share. What one plug puts in, every other one
 * gets. A plug that has a seat is never overtaken: senders wait for it.
 */
#ifndef HWCNT_CABLE_H
#define HWCNT_CABLE_H

#include "embedded.h"

#define CABLE_SEATS 256
#define CABLE_MAX_FRAME (EMBEDDED_MTU + HWCNT_ETHERNET_SIZE + HWCNT_VLAN_SIZE)

struct cable_plug {
	struct cable *cable;
	struct own_file file; /* opened for this plug alone, since it holds the seat's lock */
	u32 id;
	u32 seat;
	atomic_bool has_seat;
	u64 position;
};

/* Returns 0 or a positive errno, which is EUSERS if no seat is free. */
int cable_plug_in(struct cable_plug *plug, int file);
void cable_unplug(struct cable_plug *plug);
/* In a forked child, which has no seat until it can take its parent's. */
void cable_inherit_plug(struct cable_plug *plug);

/* The calls that read are for one thread at a time. */
void cable_try_seat(struct cable_plug *plug);
/* Copies another plug's next frame. Returns its length, 0 for none, or -1 if frames were missed. */
int cable_peek(struct cable_plug *plug, u8 frame[CABLE_MAX_FRAME]);
void cable_skip(struct cable_plug *plug, u32 length);

/* A number that changes with each frame, and a sleep until it has changed. */
u32 cable_news(const struct cable_plug *plug);
void cable_await_news(const struct cable_plug *plug, u32 known);

/* These enclose the two that follow. */
void cable_begin_sending(struct cable_plug *plug);
void cable_end_sending(struct cable_plug *plug);
/* False if a plug has left no room for a second. */
bool cable_await_room(struct cable_plug *plug, u32 length);
void cable_put(struct cable_plug *plug, const struct iovec *frame);

#endif
