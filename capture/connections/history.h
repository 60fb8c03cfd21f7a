/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* When a connection's latest requests were first seen. Empty when zeroed. */
#ifndef CONNECTIONS_HISTORY_H
#define CONNECTIONS_HISTORY_H

#include "memory.h"

struct sighting {
	u64 time_ns;
	u32 psn; /* the low bits of the extended one */
	bool is_read;
	bool was_resent;
	bool was_answered;
};

/* A ring, by rising PSN. */
struct history {
	struct sighting *ring;
	u32 room;
	u32 count;
	u32 next;
	bool has_forgotten;
};

/* Those from @acknowledged on are the last to be forgotten. */
void history_add(struct history *history, struct memory *memory, struct sighting sighting,
		 s64 acknowledged);
/* The last that is not above @psn, or NULL. */
struct sighting *history_find(const struct history *history, s64 psn);
/* Whether a read has some PSN from @start up to @end. */
bool history_has_read(const struct history *history, s64 start, s64 end);
/*
 * When @psn was first sent. If that was not seen, the time of the request that showed its absence.
 * Sets @is_late if it was earlier than is remembered.
 */
u64 history_first_sent(const struct history *history, s64 psn, bool *is_late);

#endif
