/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the frames in a launcher's output, among prefixes, banners and lines that were split. */
#ifndef HWCNT_LAUNCHER_LINES_H
#define HWCNT_LAUNCHER_LINES_H

#include "frame.h"

/* More lines than these are not split at one time, or the oldest is lost. */
#define MAX_HEADS 1024

/* The start of a frame whose line was split. Digits that are not its own may follow. */
struct head {
	char digits[FRAME_DIGITS];
	size_t length;
};

/* The caller sets the first three members, and zeros the others. */
struct lines {
	/*
	 * @prefix is what stood before the frame on its line, and empty if that is in doubt. A
	 * frame may come twice.
	 */
	void (*on_frame)(void *context, const struct frame *frame, const char *prefix);
	/* For a line with no frame. May be NULL. */
	void (*on_text)(void *context, const char *text);
	void *context;

	/* What has come since the last newline or FRAME_MARK. */
	char piece[4 * FRAME_DIGITS];
	size_t length;
	bool is_after_mark;
	char prefix[320];
	struct head heads[MAX_HEADS];
	size_t head_count;
};

void lines_feed(struct lines *lines, const char *data, size_t size);

#endif
