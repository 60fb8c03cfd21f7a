/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the run's faults do to one frame. This needs no port, and takes no lock. */
#ifndef ROCE_FAULTS_H
#define ROCE_FAULTS_H

#include "hwcnt_run.h"

struct faulted_frame {
	u8 *data;
	u32 length;
	u64 name; /* the same in every run, and that of no other frame of its sender */
	bool is_from_afar; /* another machine has sent it */
	bool can_be_held;
	/* The bytes that may be corrupted. */
	u32 corruptible_start;
	u32 corruptible_end;
};

struct frame_fate {
	bool is_lost;
	bool is_corrupted;
	bool is_duplicated;
	u64 delay_ns;
	struct run_fault
		*reordering; /* or NULL. It has acted only once a frame overtakes this one */
};

/* For a name that has several parts. */
u64 faults_hash(u64 hash, u64 part);
/* Marks or corrupts the frame in place, and leaves the rest to the caller. */
struct frame_fate faults_apply(struct run *run, const struct faulted_frame *frame, u64 now_ns);
/* The first fault of @kind that lasts now and whose rule the frame matches, or NULL. */
struct run_fault *faults_find(struct run *run, enum run_fault_kind kind, const u8 *data, u32 length,
			      bool is_from_afar, u64 now_ns);

#endif
