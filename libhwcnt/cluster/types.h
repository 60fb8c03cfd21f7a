/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sorts hosts by the cards that they have, since only those of one type are compared. */
#ifndef HWCNT_CLUSTER_TYPES_H
#define HWCNT_CLUSTER_TYPES_H

#include "survey.h"

struct typed_host {
	const struct member *member;
	const char *cards; /* the same text for hosts with the same cards */
	const struct member *example; /* the same for all of one type */
};

/* Returns those with a snapshot, by type, or NULL. Reports hosts that lack a card of their type. */
struct typed_host *sort_by_type(struct survey *survey, size_t *count);
/* The card of @host that is where @card is on the example of its type, or NULL. */
const struct hwcnt_device *find_counterpart(const struct hwcnt_snapshot *host,
					    const struct hwcnt_device *card);
bool is_physical_card(const struct hwcnt_device *device);
/* Whether @part is at least two thirds of @whole. */
bool is_clear_majority(size_t part, size_t whole);

#endif
