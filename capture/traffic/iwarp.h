/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows the TCP connections that open with MPA's handshake, and takes each byte once. */
#ifndef TRAFFIC_IWARP_H
#define TRAFFIC_IWARP_H

#include "unwrap.h"

struct iwarp {
	struct iwarp_totals *totals;
	struct tcp_stream **buckets; /* NULL until the first handshake */
	u32 count;
	size_t held_bytes;
	bool has_run_out;
};

/* Returns whether the TCP segment is of such a connection. */
bool iwarp_add(struct iwarp *iwarp, const struct hwcnt_frame *frame, const struct view *view);
/* Stops waiting for the segments that are missing. */
void iwarp_flush(struct iwarp *iwarp);
void iwarp_release(struct iwarp *iwarp);

#endif
