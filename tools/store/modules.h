/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Gives a snapshot its optical modules: as they are now, or else as the timer last read them. */
#ifndef HWCNT_STORE_MODULES_H
#define HWCNT_STORE_MODULES_H

#include <sys/stat.h>

#include "reading/reading.h"

/* With the second that it watches the counters, a check stays under two. */
#define MODULES_QUICK_MS 600
/* For a command that is asked for them. */
#define MODULES_THOROUGH_MS 10000

/* The timer's last snapshot. It starts as zeros, and is loaded again when its file changes. */
struct last_kept {
	struct hwcnt_snapshot *snapshot;
	struct stat status;
};

/* With 0 @milliseconds, no module is touched. Returns 0 or a negative errno. */
int modules_follow(struct last_kept *kept, const struct reading *reading,
		   struct hwcnt_snapshot *snapshot, unsigned int milliseconds);
/* The same for a single snapshot. Exits on failure. */
void modules_add(const struct reading *reading, struct hwcnt_snapshot *snapshot,
		 unsigned int milliseconds);

#endif
