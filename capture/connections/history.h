/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* When a connection's latest requests were first seen. Empty when zeroed. */
#ifndef CONNECTIONS_HISTORY_H
#define CONNECTIONS_HISTORY_H

#include "memory.h"

struct sent_request {
	u64 time_ns; /* of its first copy, or else of the request that showed it to be missing */
	u32 psn; /* the low bits of the extended one */
	u16 retransmission; /* the number of the latest one, when it was last seen */
	bool is_seen : 1; /* in its turn, or resent */
	bool is_read : 1;
	bool was_late : 1;
	bool was_out_of_order : 1; /* a copy or a response overtook another, or was overtaken */
	bool was_resent : 1;
	bool was_answered : 1;
	bool has_arrived : 1; /* its latest copy is in the capture at the other end */
};

/* A ring, by rising PSN. */
struct history {
	struct sent_request *ring;
	u32 room;
	u32 count;
	u32 next;
	bool has_forgotten;
};

/*
 * Also adds the @missing PSNs before it. Those from @acknowledged on are the last to be forgotten.
 */
void history_add(struct history *history, struct memory *memory, struct sent_request request,
		 s64 missing, s64 acknowledged);
/* The time of the highest. */
u64 history_latest_ns(const struct history *history);
/* The last that is not above @psn, or NULL. */
struct sent_request *history_find(const struct history *history, s64 psn);
/* Whether a read has some PSN from @start up to @end. */
bool history_has_read(const struct history *history, s64 start, s64 end);
/*
 * When @psn was first sent. If that was not seen, the time of the request that showed its absence.
 * Sets @is_late if it was earlier than is remembered.
 */
u64 history_first_sent(const struct history *history, s64 psn, bool *is_late);

#endif
