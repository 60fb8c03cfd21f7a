// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A file continues the one that ended last before it, unless shared packets say otherwise. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "groups.h"
#include "rotations.h"

/* The files before one that it may continue. */
#define CANDIDATES 8
/* By how much two estimates of one clock can differ. */
#define OFFSET_ERROR_NS 100000
#define DRIFT_ERROR 1e-3

struct link {
	u32 earlier, later;
	u64 gap_ns;
};

struct search {
	const struct extent *files;
	u32 count;
	const struct pairs *pairs;
	struct member *members;
	u32 *firsts;
};

static bool has_times(const struct extent *file)
{
	return file->is_sampled && file->frames;
}

static int compare_links(const void *first, const void *second)
{
	const struct link *a = first, *b = second;

	if (a->gap_ns != b->gap_ns)
		return a->gap_ns < b->gap_ns ? -1 : 1;
	if (a->later != b->later)
		return a->later < b->later ? -1 : 1;
	return (a->earlier > b->earlier) - (a->earlier < b->earlier);
}

/* Keeps the nearest in @links, in order. Returns how many. */
static size_t list_links(const struct search *search, u32 later, struct link *links)
{
	const struct extent *file = &search->files[later];
	size_t count = 0;

	for (u32 earlier = 0; has_times(file) && earlier < search->count; earlier++) {
		const struct extent *other = &search->files[earlier];
		struct link link = { earlier, later,
				     MAX(file->first_ns, other->last_ns) -
					     MIN(file->first_ns, other->last_ns) };
		size_t at;

		if (!has_times(other) || !extent_follows(other, file) ||
		    (count == CANDIDATES && link.gap_ns >= links[count - 1].gap_ns))
			continue;
		count = MIN(count + 1, CANDIDATES);
		for (at = count - 1; at && links[at - 1].gap_ns > link.gap_ns; at--)
			links[at] = links[at - 1];
		links[at] = link;
	}
	return count;
}

/* A third file may show that two which share nothing have different clocks. */
static bool clocks_differ(const struct search *search, const struct link *link)
{
	const struct member *a = &search->members[link->earlier],
			    *b = &search->members[link->later];
	const struct extent *later = &search->files[link->later];
	u64 span_ns = later->last_ns - search->files[link->earlier].first_ns;
	u64 apart_ns = clock_map_apply(&a->map, later->first_ns) -
		       clock_map_apply(&b->map, later->first_ns);

	return a->leader == b->leader &&
	       fabs((double)(s64)apart_ns) > OFFSET_ERROR_NS + DRIFT_ERROR * (double)span_ns;
}

static bool share_packets(const struct search *search, u32 low, u32 high)
{
	for (size_t i = 0; i < search->pairs->count; i++) {
		u32 a = search->firsts[search->pairs->all[i].a];
		u32 b = search->firsts[search->pairs->all[i].b];

		if (MIN(a, b) == low && MAX(a, b) == high)
			return true;
	}
	return false;
}

static bool join(struct search *search, const struct link *link)
{
	u32 *firsts = search->firsts;
	u32 low = MIN(firsts[link->earlier], firsts[link->later]);
	u32 high = MAX(firsts[link->earlier], firsts[link->later]);

	if (clocks_differ(search, link) || share_packets(search, low, high))
		return false;
	for (u32 i = high; i < search->count; i++)
		if (firsts[i] == high)
			firsts[i] = low;
	return true;
}

bool rotations_find(const struct extent *files, u32 count, const struct pairs *pairs, u32 *firsts)
{
	struct search search = { files, count, pairs, groups_form(count, pairs, true), firsts };
	struct link *links = calloc(count, CANDIDATES * sizeof(*links));
	struct {
		bool has_earlier, has_later;
	} *ends = calloc(count, sizeof(*ends));
	bool has_memory = search.members && links && ends;
	size_t total = 0;

	for (u32 i = 0; has_memory && i < count; i++) {
		firsts[i] = i;
		total += list_links(&search, i, links + total);
	}
	if (has_memory)
		qsort(links, total, sizeof(*links), compare_links);
	for (size_t i = 0; i < total; i++) {
		const struct link *link = &links[i];

		if (!ends[link->earlier].has_later && !ends[link->later].has_earlier &&
		    join(&search, link))
			ends[link->earlier].has_later = ends[link->later].has_earlier = true;
	}
	free(search.members);
	free(links);
	free(ends);
	return has_memory;
}
