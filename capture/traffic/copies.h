/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Tells a packet that was captured again from one that was sent again. In doubt it is the latter.
 */
#ifndef TRAFFIC_COPIES_H
#define TRAFFIC_COPIES_H

#include "unwrap.h"

enum sighting {
	SIGHTING_NEW,
	SIGHTING_COPY,
	SIGHTING_OTHER_LANE, /* a copy, and the first in its lane */
	SIGHTING_DOUBTFUL,
	SIGHTING_OTHER_CLOCK, /* doubtful, and from an interface that may be another host's */
};

struct copies;

/* Returns NULL, with errno set, if it fails. */
struct copies *copies_new(void);
void copies_free(struct copies *copies);
/* For a copy, @view gets the network of the first sighting. */
enum sighting copies_judge(struct copies *copies, const struct hwcnt_frame *frame,
			   struct view *view, const struct traffic_source *source);

#endif
