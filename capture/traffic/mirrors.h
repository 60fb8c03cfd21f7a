/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What ERSPAN's senders tell of themselves: their losses, and their clocks. */
#ifndef TRAFFIC_MIRRORS_H
#define TRAFFIC_MIRRORS_H

#include <stdbool.h>

#include <hwcnt/types.h>

#define MOST_MIRRORS 64
/* How many frames can overtake one, without its counting as lost. */
#define MIRROR_WINDOW 1024

struct mirror {
	u64 sender;
	u32 next_sequence;
	u64 missing[MIRROR_WINDOW / 64]; /* a bit for each of the latest numbers */
	u64 losses;
};

/* The sessions of one switch share it, or a request and its answer would be timed by two. */
struct mirror_clock {
	u64 sender;
	u32 stamp; /* these three are of its latest frame */
	u64 switch_ns, collector_ns;
};

struct mirrors {
	struct mirror all[MOST_MIRRORS];
	struct mirror_clock clocks[MOST_MIRRORS];
	u32 count, clock_count;
};

void mirrors_note_sequence(struct mirrors *mirrors, u64 sender, u32 sequence);
u64 mirrors_losses(const struct mirrors *mirrors);
/* The time of a frame by the switch's clock, which is set by the collector's at its first frame. */
u64 mirrors_time(struct mirrors *mirrors, u64 sender, u8 unit, u32 stamp, u64 collector_ns);

#endif
