/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Hands RoCE frames to a second thread in their order, so that reading and counting overlap. With
 * one CPU, or no thread to be had, the caller's thread takes them, and the results are the same.
 */
#ifndef TRAFFIC_BACKLOG_H
#define TRAFFIC_BACKLOG_H

#include "hwcnt_analysis.h"

/* Keeps apart what different threads write. CPUs fetch cache lines in pairs. */
#define CACHE_DISTANCE 128

struct arrival {
	struct capture_point point;
	const u8 *final_destination; /* of a segment route, within the frame; or NULL */
	bool can_be_copied; /* the frame refers to nothing but its data and its source MAC */
};

typedef void backlog_taker(void *argument, const struct hwcnt_frame *frame,
			   const struct arrival *arrival);

struct backlog;

/* Returns NULL if memory runs out. */
struct backlog *backlog_new(backlog_taker *take, void *argument);
void backlog_free(struct backlog *backlog);
void backlog_add(struct backlog *backlog, const struct hwcnt_frame *frame,
		 const struct arrival *arrival);
/* Returns when all have been taken. Until the next is added, the other thread touches nothing. */
void backlog_finish(struct backlog *backlog);

#endif
