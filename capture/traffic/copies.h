/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells a packet that was captured again from one that was sent again. In doubt it is the latter.
 */
#ifndef TRAFFIC_COPIES_H
#define TRAFFIC_COPIES_H

#include "unwrap.h"

enum sighting {
	SIGHTING_NEW,
	SIGHTING_COPY,
	SIGHTING_DOUBTFUL,
};

struct copies;

/* For free(). */
struct copies *copies_new(void);
enum sighting copies_judge(struct copies *copies, const struct hwcnt_frame *frame,
			   const struct view *view);

#endif
