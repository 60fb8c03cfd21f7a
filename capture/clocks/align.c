// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Files are compared twice. The first time shows which cannot be of one rotation. The second time
 * whole rotations are compared, so that a file that shares nothing gets the clock of its siblings.
 * A rotation goes by the number of its first file.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "groups.h"
#include "rotations.h"

/* The samples may have missed the longest delay. */
#define DELAY_MARGIN_NS 1000000

static void absorb(struct extent *lane, const struct extent *file)
{
	lane->first_ns = MIN(lane->first_ns, file->first_ns);
	lane->last_ns = MAX(lane->last_ns, file->last_ns);
	lane->threshold = MIN(lane->threshold, file->threshold);
	lane->packets += file->packets;
	lane->has_direction[0] |= file->has_direction[0];
	lane->has_direction[1] |= file->has_direction[1];
	lane->has_nanoseconds |= file->has_nanoseconds;
}

static bool pair_rotations(struct sampler *sampler, const u32 *firsts, struct pairs *pairs)
{
	struct extent *lanes = calloc(sampler->file_count, sizeof(*lanes));
	bool has_memory;

	if (!lanes)
		return false;
	for (u32 i = 0; i < sampler->file_count; i++) {
		if (firsts[i] == i)
			lanes[i] = sampler->files[i];
		else
			absorb(&lanes[firsts[i]], &sampler->files[i]);
	}
	for (size_t i = 0; i < sampler->count; i++)
		sampler->samples[i].owner = firsts[sampler->samples[i].owner];
	sampler->count = samples_fold(sampler->samples, sampler->count);
	free(pairs->all);
	has_memory = pairs_find(sampler->samples, sampler->count, lanes, pairs);
	free(lanes);
	return has_memory;
}

static bool is_empty(const struct extent *file)
{
	return file->is_sampled && !file->frames;
}

static void number_rotations(const struct sampler *sampler, const u32 *firsts,
			     const struct member *members, struct file_clock *clocks)
{
	u32 lanes = 0, numbers = 0;

	for (u32 i = 0; i < sampler->file_count; i++) {
		struct file_clock *clock = &clocks[i];

		*clock = (struct file_clock){ .alignment = ALIGNMENT_EMPTY, .map = members[i].map };
		if (firsts[i] != i || is_empty(&sampler->files[i]))
			continue;
		clock->source.lane = lanes++;
		if (members[i].leader == i)
			clock->source.clock = numbers++;
		else
			clock->source.clock = clocks[members[i].leader].source.clock;

		if (!clock->source.lane)
			clock->alignment = ALIGNMENT_FIRST;
		else if (!clock->source.clock)
			clock->alignment = ALIGNMENT_MEASURED;
		else if (sampler->files[i].is_sampled && sampler->files[0].is_sampled)
			clock->alignment = ALIGNMENT_UNRELATED;
		else
			clock->alignment = ALIGNMENT_UNSAMPLED;
	}
}

static void relate_rotations(u32 count, const struct pairs *pairs, const struct member *members,
			     struct file_clock *clocks)
{
	u64 longest_ns = 0;

	for (const struct pair *pair = pairs->all; pair < pairs->all + pairs->count; pair++) {
		u32 a = members[pair->a].leader, b = members[pair->b].leader;

		if (a != b) {
			clocks[MAX(a, b)].alignment = ALIGNMENT_UNFIT;
		} else if (pair->fits) {
			clocks[pair->a].source.shared_lanes |=
				lane_bit(clocks[pair->b].source.lane);
			clocks[pair->b].source.shared_lanes |=
				lane_bit(clocks[pair->a].source.lane);
			longest_ns = MAX(longest_ns, pair->longest_delay_ns);
		} else {
			clocks[pair->b].alignment = ALIGNMENT_UNFIT;
		}
	}
	for (u32 i = 0; i < count; i++) {
		if (clocks[members[i].leader].alignment == ALIGNMENT_UNFIT)
			clocks[i].alignment = ALIGNMENT_UNFIT;
		if (longest_ns || clocks[i].source.shared_lanes)
			clocks[i].source.longest_delay_ns = 2 * longest_ns + DELAY_MARGIN_NS;
	}
}

static void describe_files(const struct sampler *sampler, const u32 *firsts,
			   struct file_clock *clocks)
{
	u64 lift_ns = 0;

	for (u32 i = 0; i < sampler->file_count; i++) {
		const struct extent *file = &sampler->files[i];
		struct file_clock *clock = &clocks[i];

		if (firsts[i] != i)
			*clock = clocks[firsts[i]];
		clock->source.file = i;
		if (!file->is_sampled || !file->frames)
			continue;
		clock->first_ns = clock_map_apply(&clock->map, file->first_ns);
		clock->offset_ns = (s64)(file->first_ns - clock->first_ns);
		clock->drift_ppm = (1 / (1 + clock->map.slope) - 1) * 1e6;
		if (clock->offset_ns > 0 && (u64)clock->offset_ns >= file->first_ns)
			lift_ns = MAX(lift_ns, 1 - clock->first_ns);
	}
	/* A first clock that starts near 0 would put the start of an earlier file before that. */
	for (u32 i = 0; i < sampler->file_count; i++) {
		clocks[i].map.shift_ns += lift_ns;
		if (sampler->files[i].is_sampled)
			clocks[i].first_ns += lift_ns;
	}
}

int sampler_align(struct sampler *sampler, struct file_clock *clocks)
{
	u32 count = sampler->file_count, *firsts = calloc(count, sizeof(*firsts));
	struct member *members = NULL;
	struct pairs pairs = {};
	int error = -ENOMEM;

	sampler->count = samples_fold(sampler->samples, sampler->count);
	if (firsts && pairs_find(sampler->samples, sampler->count, sampler->files, &pairs) &&
	    rotations_find(sampler->files, count, &pairs, firsts) &&
	    pair_rotations(sampler, firsts, &pairs))
		members = groups_form(count, &pairs, false);
	if (members) {
		number_rotations(sampler, firsts, members, clocks);
		relate_rotations(count, &pairs, members, clocks);
		describe_files(sampler, firsts, clocks);
		error = 0;
	}
	free(members);
	free(pairs.all);
	free(firsts);
	return error;
}
