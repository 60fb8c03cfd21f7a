/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Puts several captures on one clock, by the packets that they share. Each file is sampled once
 * before it is counted. Memory does not grow with a file's size.
 */
#ifndef HWCNT_CLOCKS_H
#define HWCNT_CLOCKS_H

#include "hwcnt_capture.h"
#include "hwcnt_traffic.h"

/* From the times of one clock to those of another. Its sums wrap. */
struct clock_map {
	u64 anchor_ns;
	u64 shift_ns; /* at the anchor */
	double slope;
};

static inline u64 clock_map_apply(const struct clock_map *map, u64 time_ns)
{
	return time_ns + map->shift_ns +
	       (s64)(map->slope * (double)(s64)(time_ns - map->anchor_ns));
}

enum alignment {
	ALIGNMENT_FIRST, /* the first file, or of its rotation */
	ALIGNMENT_MEASURED, /* on the first file's clock */
	ALIGNMENT_UNRELATED, /* it overlaps that clock's files, and shares nothing with them */
	ALIGNMENT_UNSAMPLED, /* a pipe, or a file with no times */
	ALIGNMENT_UNFIT, /* it shares packets with an earlier file, and no clock fits them */
	ALIGNMENT_EMPTY,
};

struct file_clock {
	enum alignment alignment;
	struct clock_map map; /* to the time by which the files are merged */
	u64 first_ns; /* its earliest frame, by that time; 0 if it was not sampled */
	/* How far it is ahead of the first file with its clock number, at its earliest frame. */
	s64 offset_ns;
	double drift_ppm;
	struct traffic_source source;
};

struct sampler;

/* Returns NULL if memory runs out. */
struct sampler *sampler_new(u32 files);
void sampler_free(struct sampler *sampler);

/*
 * One file at a time, each at most once. Take the smallest first: those after a file look for its
 * packets, and so find it even if it holds a small part of theirs.
 */
void sampler_begin_file(struct sampler *sampler, u32 file);
void sampler_add(struct sampler *sampler, const struct capture_record *record);
void sampler_end_file(struct sampler *sampler);

/* Fills in one of @clocks for each file, once. Returns 0 or -ENOMEM. */
int sampler_align(struct sampler *sampler, struct file_clock *clocks);

#endif
