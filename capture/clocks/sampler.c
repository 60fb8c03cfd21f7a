// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#include "sampler.h"

#define ALL_SAMPLES 32768
#define FEWEST_SAMPLES 64
#define MOST_WANTED 256

struct sampler *sampler_new(u32 files)
{
	struct sampler *sampler = calloc(1, sizeof(*sampler));

	if (!sampler)
		return NULL;
	sampler->file_count = files;
	sampler->share = MAX(ALL_SAMPLES / files, FEWEST_SAMPLES);
	sampler->files = calloc(files, sizeof(*sampler->files));
	/* A file keeps its share and half as many wanted ones, and has three shares meanwhile. */
	sampler->samples = calloc(2 * (size_t)files + 1, sampler->share * sizeof(struct sample));
	if (sampler->files && sampler->samples)
		return sampler;
	sampler_free(sampler);
	return NULL;
}

void sampler_free(struct sampler *sampler)
{
	free(sampler->files);
	free(sampler->samples);
	free(sampler);
}

static int compare_samples(const void *first, const void *second)
{
	const struct sample *a = first, *b = second;

	if (a->identity.hash != b->identity.hash)
		return a->identity.hash < b->identity.hash ? -1 : 1;
	if (a->owner != b->owner)
		return a->owner < b->owner ? -1 : 1;
	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

size_t samples_fold(struct sample *samples, size_t count)
{
	size_t kept = 0;

	qsort(samples, count, sizeof(*samples), compare_samples);
	for (const struct sample *each = samples; each < samples + count; each++) {
		struct sample *last = &samples[kept ? kept - 1 : 0];

		if (!kept || last->identity.hash != each->identity.hash ||
		    last->owner != each->owner)
			samples[kept++] = *each;
		else if (last->identity.place == each->identity.place &&
			 each->time_ns - last->time_ns >= BELOW_ANY_TIMER_NS)
			last->sendings += each->sendings;
	}
	return kept;
}

static bool is_wanted(const struct sampler *sampler, u64 hash)
{
	return sampler->wanted[hash % WANTED_BITS / 8] >> hash % 8 & 1;
}

static void thin_out(struct sampler *sampler)
{
	struct sample *samples = sampler->samples + sampler->start;
	size_t count = samples_fold(samples, sampler->count - sampler->start);
	struct extent *file = &sampler->files[sampler->file];
	size_t kept = MIN(count, sampler->share);

	if (count > kept)
		file->threshold = MIN(file->threshold, samples[kept - 1].identity.hash);
	for (size_t i = kept; i < count && kept < sampler->share * 3 / 2; i++)
		if (is_wanted(sampler, samples[i].identity.hash))
			samples[kept++] = samples[i];
	sampler->count = sampler->start + kept;
}

void sampler_begin_file(struct sampler *sampler, u32 file)
{
	sampler->files[file] = (struct extent){ .first_ns = UINT64_MAX,
						.threshold = UINT64_MAX,
						.is_sampled = true };
	sampler->file = file;
	sampler->start = sampler->count;
	sampler->has_roce = false;
}

void sampler_add(struct sampler *sampler, const struct capture_record *record)
{
	struct extent *file = &sampler->files[sampler->file];
	struct packet_identity identity;
	struct hwcnt_frame frame;

	file->frames++;
	file->first_ns = MIN(file->first_ns, record->time_ns);
	file->last_ns = MAX(file->last_ns, record->time_ns);
	file->has_nanoseconds = file->has_nanoseconds || record->time_ns % 1000;
	if (record->is_untimed)
		file->is_sampled = false;
	if (!capture_knows_link_type(record->link_type))
		return;
	capture_frame(&frame, record);
	if (!traffic_identify(&frame, capture_vantage(record), &identity))
		return;

	/* Offloads cut TCP up differently at each end, so it serves only where RoCE is lacking. */
	if (identity.is_tcp && sampler->has_roce)
		return;
	if (!identity.is_tcp && !sampler->has_roce) {
		sampler->has_roce = true;
		sampler->count = sampler->start;
		file->threshold = UINT64_MAX;
		file->has_direction[0] = file->has_direction[1] = false;
	}
	file->has_direction[identity.is_upward] = true;
	if (identity.hash > file->threshold && !is_wanted(sampler, identity.hash))
		return;
	sampler->samples[sampler->count++] =
		(struct sample){ identity, record->time_ns, sampler->file, 1 };
	if (sampler->count - sampler->start == 3 * sampler->share)
		thin_out(sampler);
}

void sampler_end_file(struct sampler *sampler)
{
	const struct sample *samples = sampler->samples + sampler->start;
	struct extent *file = &sampler->files[sampler->file];
	size_t count;

	if (!file->is_sampled)
		sampler->count = sampler->start;
	thin_out(sampler);
	count = MIN(sampler->count - sampler->start, sampler->share);
	file->packets = (double)count * 0x1p64 / ((double)file->threshold + 1);
	for (size_t i = 0; i < count && i < MIN(sampler->share / 4, MOST_WANTED); i++) {
		u64 hash = samples[i].identity.hash;

		sampler->wanted[hash % WANTED_BITS / 8] |= 1 << hash % 8;
	}
}
