// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "timeline.h"

#define FIRST_BIN_NS 1024
#define ASSURED_POINTS 16
#define MOST_POINTS 4096
#define MOST_HALVINGS 31

static void widen(struct timeline *timeline)
{
	for (u32 bin = 0; bin < TIMELINE_BINS; bin++)
		for (u32 series = 0; series < TIMELINE_SERIES; series++) {
			u64 amount = timeline->bins[bin][series];

			timeline->bins[bin][series] = 0;
			timeline->bins[bin / 2][series] += amount;
		}
	timeline->bin_ns *= 2;
	timeline->used = (timeline->used + 1) / 2;
}

void timeline_add(struct timeline *timeline, u64 time_ns, enum timeline_series series, u64 amount)
{
	u64 offset, bin;

	if (!timeline->bin_ns) {
		timeline->start_ns = time_ns;
		timeline->bin_ns = FIRST_BIN_NS;
	}
	offset = time_ns > timeline->start_ns ? time_ns - timeline->start_ns : 0;
	while ((bin = offset >> __builtin_ctzll(timeline->bin_ns)) >= TIMELINE_BINS)
		widen(timeline);
	timeline->bins[bin][series] += amount;
	if (bin >= timeline->used)
		timeline->used = bin + 1;
}

static void thin(struct trace *trace)
{
	u32 counts[TRACE_MARKS] = {}, kept = 0, seen = 0;
	enum trace_mark commonest = TRACE_NEW;

	for (u32 i = 0; i < trace->points.count; i++)
		if (++counts[trace->points.items[i].mark] > counts[commonest])
			commonest = trace->points.items[i].mark;
	for (u32 i = 0; i < trace->points.count; i++)
		if (trace->points.items[i].mark != commonest || seen++ % 2 == 0)
			trace->points.items[kept++] = trace->points.items[i];
	trace->points.count = kept;
	trace->halvings[commonest] += trace->halvings[commonest] < MOST_HALVINGS;
}

void trace_add(struct trace *trace, struct memory *memory, struct trace_point point)
{
	if (trace->seen[point.mark]++ & ((1u << trace->halvings[point.mark]) - 1))
		return;
	if (trace->points.count == ASSURED_POINTS + trace->granted) {
		u32 count = trace->points.count;

		if (count < MOST_POINTS && memory_spend(memory, count * sizeof(point)))
			trace->granted += count;
		else
			thin(trace);
	}
	if (MAKE_ROOM(memory, &trace->points))
		trace->points.items[trace->points.count++] = point;
}
