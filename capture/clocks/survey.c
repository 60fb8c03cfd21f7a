// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#include "survey.h"

#define ALL_SAMPLES 32768
#define FEWEST_SAMPLES 64
#define MOST_WANTED 256

struct survey *survey_new(u32 files)
{
	struct survey *survey = calloc(1, sizeof(*survey));

	if (!survey)
		return NULL;
	survey->file_count = files;
	survey->share = MAX(ALL_SAMPLES / files, FEWEST_SAMPLES);
	survey->files = calloc(files, sizeof(*survey->files));
	/* A file keeps its share and half as many wanted ones, and has three shares meanwhile. */
	survey->samples = calloc(2 * (size_t)files + 1, survey->share * sizeof(struct sample));
	if (survey->files && survey->samples)
		return survey;
	survey_free(survey);
	return NULL;
}

void survey_free(struct survey *survey)
{
	free(survey->files);
	free(survey->samples);
	free(survey);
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

static bool is_wanted(const struct survey *survey, u64 hash)
{
	return survey->wanted[hash % WANTED_BITS / 8] >> hash % 8 & 1;
}

static void thin_out(struct survey *survey)
{
	struct sample *samples = survey->samples + survey->start;
	size_t count = samples_fold(samples, survey->count - survey->start);
	struct extent *file = &survey->files[survey->file];
	size_t kept = MIN(count, survey->share);

	if (count > kept)
		file->threshold = MIN(file->threshold, samples[kept - 1].identity.hash);
	for (size_t i = kept; i < count && kept < survey->share * 3 / 2; i++)
		if (is_wanted(survey, samples[i].identity.hash))
			samples[kept++] = samples[i];
	survey->count = survey->start + kept;
}

void survey_begin_file(struct survey *survey, u32 file)
{
	survey->files[file] = (struct extent){ .first_ns = UINT64_MAX,
					       .threshold = UINT64_MAX,
					       .is_surveyed = true };
	survey->file = file;
	survey->start = survey->count;
	survey->has_roce = false;
}

void survey_add(struct survey *survey, const struct capture_record *record)
{
	struct extent *file = &survey->files[survey->file];
	struct packet_identity identity;
	struct hwcnt_frame frame;

	file->frames++;
	file->first_ns = MIN(file->first_ns, record->time_ns);
	file->last_ns = MAX(file->last_ns, record->time_ns);
	file->has_nanoseconds = file->has_nanoseconds || record->time_ns % 1000;
	if (record->is_untimed)
		file->is_surveyed = false;
	if (!capture_knows_link_type(record->link_type))
		return;
	capture_frame(&frame, record);
	if (!traffic_identify(&frame, capture_vantage(record), &identity))
		return;

	/* Offloads cut TCP up differently at each end, so it serves only where RoCE is lacking. */
	if (identity.is_tcp && survey->has_roce)
		return;
	if (!identity.is_tcp && !survey->has_roce) {
		survey->has_roce = true;
		survey->count = survey->start;
		file->threshold = UINT64_MAX;
		file->has_direction[0] = file->has_direction[1] = false;
	}
	file->has_direction[identity.is_upward] = true;
	if (identity.hash > file->threshold && !is_wanted(survey, identity.hash))
		return;
	survey->samples[survey->count++] =
		(struct sample){ identity, record->time_ns, survey->file, 1 };
	if (survey->count - survey->start == 3 * survey->share)
		thin_out(survey);
}

void survey_end_file(struct survey *survey)
{
	const struct sample *samples = survey->samples + survey->start;
	struct extent *file = &survey->files[survey->file];
	size_t count;

	if (!file->is_surveyed)
		survey->count = survey->start;
	thin_out(survey);
	count = MIN(survey->count - survey->start, survey->share);
	file->packets = (double)count * 0x1p64 / ((double)file->threshold + 1);
	for (size_t i = 0; i < count && i < MIN(survey->share / 4, MOST_WANTED); i++) {
		u64 hash = samples[i].identity.hash;

		survey->wanted[hash % WANTED_BITS / 8] |= 1 << hash % 8;
	}
}
