/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kept snapshots of a stretch of time, read for a check or a difference. */
#ifndef HWCNT_STORE_PAST_H
#define HWCNT_STORE_PAST_H

#include <json.h>

#include "store.h"
#include "times.h"

struct past {
	struct hwcnt_period *period;
	struct hwcnt_snapshot *first; /* a second copy, since the period takes its own over */
	struct hwcnt_snapshot *baseline; /* what they show to be expected; may be NULL */
	size_t count;
	size_t damaged;
	uint64_t asked_ns; /* the time to start from */
	uint64_t first_ns;
	uint64_t last_ns;
	uint64_t now_ns;
};

/* @end_ns may be TIME_NOW, and @policy NULL. Exits with a message if the store cannot be read. */
struct past past_read(struct reading *reading, const struct hwcnt_policy *policy, uint64_t start_ns,
		      uint64_t end_ns);
void past_free(struct past *past);

/* How far back it really reaches. It has at least one snapshot. */
struct text past_describe(const struct past *past);
/* Adds "since" to @document. */
void json_add_past(json_object *document, const struct past *past);

#endif
