/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds out that one file holds two hosts' captures of the same packets, each by its own clock. */
#ifndef TRAFFIC_JOINED_H
#define TRAFFIC_JOINED_H

#include "identity.h"
#include "recent.h"

/*
 * The first tier is for small captures. Each further one has fewer PSNs, and reaches further back.
 */
#define JOINED_TIERS 4

/* Of the sampled packets between two hosts. */
struct repeats {
	u64 packets; /* each once */
	u64 twice; /* that came exactly twice */
};

struct joined {
	struct seed seed;
	u64 packets;
	struct repeats requests, responses;
	u64 comparisons; /* of the lags of two directions */
	u32 likely_paths; /* whose lags so far are those of a path */
	bool has_old_response; /* between two hosts, which no resend draws */
	bool has_several_files;
	struct recent tiers[JOINED_TIERS], responders, paths;
};

/* Returns false, with errno set, if it fails. It must be released even then. */
bool joined_init(struct joined *joined);
void joined_release(struct joined *joined);
/* Takes a RoCE packet that is not known to be a copy. Returns true if it completes the proof. */
bool joined_add(struct joined *joined, const struct hwcnt_frame *frame, const struct view *view,
		u32 file);
/* Whether what has come looks like two captures, though that is not proved. */
bool joined_is_possible(const struct joined *joined);

#endif
