// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "schedule.h"
#include "util/nanoseconds.h"

#define BATCHES_PER_SECOND 80

struct pace pace_of(uint32_t packets_per_second)
{
	uint32_t batch = MIN(MAX(packets_per_second / BATCHES_PER_SECOND, 1), MOST_IN_BATCH);
	uint32_t batches = packets_per_second / batch;

	return (struct pace){ batch, howmany(NS_PER_SECOND, batches) };
}

void schedule_start(struct schedule *schedule, struct stream *streams, size_t count)
{
	*schedule = (struct schedule){ .streams = streams, .count = count };
	for (size_t i = 0; i < count; i++)
		schedule->cycles = MAX(schedule->cycles, streams[i].planned);
}

static bool is_behind(const struct schedule *schedule, const struct stream *stream)
{
	return (uint64_t)stream->taken * schedule->cycles <
	       (uint64_t)stream->planned * (schedule->cycle + 1);
}

bool schedule_take(struct schedule *schedule, size_t *index)
{
	for (; schedule->cycle < schedule->cycles; schedule->cycle++) {
		while (schedule->position < schedule->count) {
			*index = schedule->position++;
			if (is_behind(schedule, &schedule->streams[*index])) {
				schedule->streams[*index].taken++;
				return true;
			}
		}
		schedule->position = 0;
	}
	return false;
}
