/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How long pause and PFC frames stopped a link. The firmware counts the frames. */
#ifndef TRAFFIC_PAUSES_H
#define TRAFFIC_PAUSES_H

#include "hwcnt_traffic.h"

#define MOST_PAUSERS 256

struct pauser {
	u8 mac[6];
	u8 direction;
	struct {
		u64 since_ns; /* these two are of the latest frame */
		u32 quanta;
		double earlier_ns;
	} timers[PAUSE_CLASSES];
};

struct pauses {
	u64 rate_bps;
	struct pauser all[MOST_PAUSERS];
	u32 count;
};

/* @offset is that of its opcode. Returns false if it is no pause. */
bool pauses_add(struct pauses *pauses, struct pause_totals *totals, const struct hwcnt_frame *frame,
		u32 offset);
void pauses_settle(const struct pauses *pauses, struct pause_totals *totals);

#endif
