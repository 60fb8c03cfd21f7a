// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "histogram.h"

#define PRECISION_BITS 5
#define STEPS (1u << PRECISION_BITS)

static u32 bucket_of(u64 ns)
{
	u32 shift = ns < STEPS ? 0 : 63 - __builtin_clzll(ns) - PRECISION_BITS;

	return shift * STEPS + (u32)(ns >> shift);
}

static u64 middle_of(u32 number)
{
	u32 shift = number < 2 * STEPS ? 0 : number / STEPS - 1;

	return ((u64)(number - shift * STEPS) << shift) + ((1ull << shift) >> 1);
}

void histogram_add(struct histogram *histogram, struct memory *memory, u64 ns)
{
	u32 number = bucket_of(ns), count = histogram->buckets.count, low = 0;
	struct bucket *buckets = histogram->buckets.items;

	histogram->min = count ? MIN(histogram->min, ns) : ns;
	histogram->max = MAX(histogram->max, ns);
	for (u32 high = count; low < high;) {
		u32 middle = (low + high) / 2;

		if (buckets[middle].number < number)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < count && buckets[low].number == number) {
		buckets[low].count++;
		return;
	}
	if (!MAKE_ROOM(memory, &histogram->buckets))
		return;
	buckets = histogram->buckets.items;
	memmove(buckets + low + 1, buckets + low, (count - low) * sizeof(*buckets));
	buckets[low] = (struct bucket){ number, 1 };
	histogram->buckets.count++;
}

/* The least sample that has @percent of them at or below it. */
static u64 quantile(const struct histogram *histogram, u64 total, u32 percent)
{
	const struct bucket *bucket = histogram->buckets.items;
	u64 rank = (total * percent + 99) / 100, middle;

	for (u64 below = 0; below + bucket->count < rank; bucket++)
		below += bucket->count;
	middle = middle_of(bucket->number);
	return MIN(MAX(middle, histogram->min), histogram->max);
}

struct latencies histogram_summarize(const struct histogram *histogram)
{
	u64 total = 0;

	if (!histogram->buckets.count)
		return (struct latencies){};
	for (u32 i = 0; i < histogram->buckets.count; i++)
		total += histogram->buckets.items[i].count;
	return (struct latencies){ total, histogram->min, quantile(histogram, total, 50),
				   quantile(histogram, total, 99), histogram->max };
}
