/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Adds up the counters of the interfaces that serve one port: a bond's members, or just one. Each
 * has its own history, so that one which joins or leaves is neither growth nor a reset.
 */
#ifndef HWCNT_MODEL_MEMBERS_H
#define HWCNT_MODEL_MEMBERS_H

#include "history.h"

struct member {
	char name[IF_NAMESIZE];
	struct hwcnt_values values; /* raw, and all available */
};

struct members {
	struct member *members;
	size_t count;
};

/* Adds the sums to the raw @values. Returns false if memory runs out. */
bool members_add_up(const struct members *members, struct history *history, size_t scope,
		    struct hwcnt_values *values);
void members_free(struct members *members);

#endif
