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

static struct mirror *find(struct mirrors *mirrors, u64 sender)
{
	if (!mirrors)
		return NULL;
	for (u32 i = 0; i < mirrors->count; i++)
		if (mirrors->all[i].sender == sender)
			return &mirrors->all[i];
	if (mirrors->count == MOST_MIRRORS)
		return NULL;
	mirrors->all[mirrors->count].sender = sender;
	return &mirrors->all[mirrors->count++];
}

void mirrors_note_sequence(struct mirrors *mirrors, u64 sender, u32 sequence)
{
	struct mirror *mirror = find(mirrors, sender);

	if (!mirror)
		return;
	if (mirror->has_sequence && mirror->next_sequence - sequence - 1 < LONGEST_GAP) {
		mirror->losses -= mirror->losses && mirror->next_sequence - sequence > 1;
		return;
	}
	if (mirror->has_sequence && sequence - mirror->next_sequence < LONGEST_GAP)
		mirror->losses += sequence - mirror->next_sequence;
	mirror->has_sequence = true;
	mirror->next_sequence = sequence + 1;
}

u64 mirrors_losses(const struct mirrors *mirrors)
{
	u64 losses = 0;

	for (u32 i = 0; i < mirrors->count; i++)
		losses += mirrors->all[i].losses;
	return losses;
}

static u64 advance(const struct mirror *mirror, enum unit unit, u32 stamp, u64 collector_ns)
{
	s64 ticks = (int32_t)(stamp - mirror->stamp);
	u64 time = mirror->switch_ns + ticks * (unit == UNIT_100_US ? COARSE_TICK_NS :
						unit == UNIT_100_NS ? 100 :
								      1);

	/* These nanoseconds may start anew with each second. */
	if (unit == UNIT_1588 && stamp < NS_PER_SECOND && mirror->stamp < NS_PER_SECOND)
		time += (s64)(collector_ns + NS_PER_SECOND / 2 - time) / NS_PER_SECOND *
			NS_PER_SECOND;
	return time;
}

u64 mirrors_time(struct mirrors *mirrors, u64 sender, u8 unit, u32 stamp, u64 collector_ns)
{
	struct mirror *mirror = unit == UNIT_OWN ? NULL : find(mirrors, sender);
	u64 time;

	if (!mirror)
		return collector_ns;
	time = advance(mirror, unit, stamp, collector_ns);
	/* Some switches leave the field constant. */
	if (!mirror->has_time || distance(time, collector_ns) > MOST_DRIFT_NS ||
	    (stamp == mirror->stamp && time == mirror->collector_ns))
		time = collector_ns;
	mirror->has_time = true;
	mirror->stamp = stamp;
	mirror->switch_ns = time;
	mirror->collector_ns = collector_ns;
	/* Within so long a tick, the collector knows better. */
	if (unit == UNIT_100_US && time >= COARSE_TICK_NS)
		return MIN(MAX(collector_ns, time - COARSE_TICK_NS), time + COARSE_TICK_NS);
	return time;
}
