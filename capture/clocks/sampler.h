/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Of each file, its time range and the packets with the lowest hashes, so that all choose alike. */
#ifndef CLOCKS_SAMPLER_H
#define CLOCKS_SAMPLER_H

#include "hwcnt_clocks.h"

/* The shortest timeout is 8.192 us. */
#define BELOW_ANY_TIMER_NS 7000

struct sample {
	struct packet_identity identity;
	u64 time_ns; /* of its first sighting */
	u32 owner; /* a file, and later a lane */
	u32 sendings;
};

/* A file, or the files of a lane. */
struct extent {
	u64 first_ns, last_ns;
	u64 frames;
	u64 threshold; /* every packet with a hash up to this is a sample */
	double packets; /* that differ, as the samples suggest */
	bool has_direction[2];
	bool has_nanoseconds;
	bool is_sampled;
};

#define WANTED_BITS (1 << 21)

struct sampler {
	struct extent *files;
	u32 file_count;
	struct sample *samples;
	size_t count;
	size_t share; /* the samples for each file */

	u32 file; /* these three are of the one that is being read */
	size_t start;
	bool has_roce;
	u8 wanted[WANTED_BITS / 8]; /* by hash: some packets of the files before */
};

/* Sorts them by hash, and leaves one for each packet and owner. Returns how many. */
size_t samples_fold(struct sample *samples, size_t count);

#endif
