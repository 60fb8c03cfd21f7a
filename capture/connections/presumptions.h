/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Without the path MTU, a read is presumed to take all PSNs up to the next request. Some may be
 * those of lost requests. Empty when zeroed.
 */
#ifndef CONNECTIONS_PRESUMPTIONS_H
#define CONNECTIONS_PRESUMPTIONS_H

#include "holes.h"

struct presumption {
	struct hole psns; /* from the read's own */
	u32 length;
};

struct presumptions {
	LIST_OF(struct presumption) revocable;
	u32 length, psns; /* of the read that implies the least MTU, among the others */
};

/* @next is the request at @end. */
void presumptions_add(struct presumptions *presumptions, struct memory *memory, s64 start, s64 end,
		      u32 length, const struct event *next);
/* For a request below the highest. Unless it asks for the rest of a read, its PSN becomes a hole.
 */
void presumptions_test(struct presumptions *presumptions, struct memory *memory, s64 psn,
		       const struct event *request, struct holes *holes);
/* No read has @psn for one of its later PSNs. Makes a hole of what one was presumed to take from
 * there. */
void presumptions_cut(struct presumptions *presumptions, struct memory *memory, s64 psn,
		      struct holes *holes);
/* Makes holes of the PSNs that no read took. Returns false if it is too late for some. */
bool presumptions_revoke(struct presumptions *presumptions, struct memory *memory, u32 path_mtu,
			 struct holes *holes);

#endif
