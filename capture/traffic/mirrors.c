// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "bytes.h"
#include "mirrors.h"

#define NS_PER_SECOND 1000000000ll
#define COARSE_TICK_NS 100000
/* A larger jump is a restart. */
#define LONGEST_GAP 65536
/* A clock that differs by more from the collector's was set, or has another unit. */
#define MOST_DRIFT_NS (NS_PER_SECOND / 4)

enum unit {
	UNIT_100_US,
	UNIT_100_NS,
	UNIT_1588,
	UNIT_OWN,
};

static struct mirror *find(struct mirrors *mirrors, u64 sender, u32 sequence)
{
	for (u32 i = 0; i < mirrors->count; i++)
		if (mirrors->all[i].sender == sender)
			return &mirrors->all[i];
	if (mirrors->count == MOST_MIRRORS)
		return NULL;
	mirrors->all[mirrors->count] =
		(struct mirror){ .sender = sender, .next_sequence = sequence };
	return &mirrors->all[mirrors->count++];
}

/* Returns whether it was missing before. */
static bool set_missing(struct mirror *mirror, u32 sequence, bool is_missing)
{
	u64 *word = &mirror->missing[sequence % MIRROR_WINDOW / 64], bit = 1ull << sequence % 64;
	bool was_missing = *word & bit;

	*word = is_missing ? *word | bit : *word & ~bit;
	return was_missing;
}

void mirrors_note_sequence(struct mirrors *mirrors, u64 sender, u32 sequence)
{
	struct mirror *mirror = mirrors ? find(mirrors, sender, sequence) : NULL;
	u32 gap;

	if (!mirror)
		return;
	if (mirror->next_sequence - sequence - 1 < MIRROR_WINDOW) {
		mirror->losses -= set_missing(mirror, sequence, false);
		return;
	}
	gap = sequence - mirror->next_sequence;
	if (gap >= LONGEST_GAP) {
		memset(mirror->missing, 0, sizeof(mirror->missing));
		gap = 0;
	}
	mirror->losses += gap;
	for (u32 back = MIN(gap, MIRROR_WINDOW); back; back--)
		set_missing(mirror, sequence - back, true);
	set_missing(mirror, sequence, false);
	mirror->next_sequence = sequence + 1;
}

u64 mirrors_losses(const struct mirrors *mirrors)
{
	u64 losses = 0;

	for (u32 i = 0; i < mirrors->count; i++)
		losses += mirrors->all[i].losses;
	return losses;
}

static struct mirror_clock *find_clock(struct mirrors *mirrors, u64 sender, u32 stamp,
				       u64 collector_ns)
{
	for (u32 i = 0; i < mirrors->clock_count; i++)
		if (mirrors->clocks[i].sender == sender)
			return &mirrors->clocks[i];
	if (mirrors->clock_count == MOST_MIRRORS)
		return NULL;
	mirrors->clocks[mirrors->clock_count] =
		(struct mirror_clock){ sender, stamp, collector_ns, collector_ns };
	return &mirrors->clocks[mirrors->clock_count++];
}

static s64 tick_ns(enum unit unit)
{
	if (unit == UNIT_100_US)
		return COARSE_TICK_NS;
	return unit == UNIT_100_NS ? 100 : 1;
}

static u64 advance(const struct mirror_clock *clock, enum unit unit, u32 stamp, u64 collector_ns)
{
	s64 ticks = (int32_t)(stamp - clock->stamp);
	u64 time = clock->switch_ns + ticks * tick_ns(unit);

	/* These nanoseconds may start anew with each second. */
	if (unit == UNIT_1588 && stamp < NS_PER_SECOND && clock->stamp < NS_PER_SECOND)
		time += (s64)(collector_ns + NS_PER_SECOND / 2 - time) / NS_PER_SECOND *
			NS_PER_SECOND;
	return time;
}

u64 mirrors_time(struct mirrors *mirrors, u64 sender, u8 unit, u32 stamp, u64 collector_ns)
{
	struct mirror_clock *clock = mirrors && unit != UNIT_OWN ?
					     find_clock(mirrors, sender, stamp, collector_ns) :
					     NULL;
	u64 time;

	if (!clock)
		return collector_ns;
	time = advance(clock, unit, stamp, collector_ns);
	/* Some switches leave the field constant. */
	if (distance(time, collector_ns) > MOST_DRIFT_NS ||
	    (stamp == clock->stamp && clock->switch_ns == clock->collector_ns))
		time = collector_ns;
	clock->stamp = stamp;
	clock->switch_ns = time;
	clock->collector_ns = collector_ns;
	/* Within so long a tick, the collector knows better. */
	if (unit == UNIT_100_US && time >= COARSE_TICK_NS)
		return MIN(MAX(collector_ns, time - COARSE_TICK_NS), time + COARSE_TICK_NS);
	return time;
}
