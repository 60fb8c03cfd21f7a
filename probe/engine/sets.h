/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Disjoint sets of numbers. Each is named by its lowest member. */
#ifndef HWCNT_PROBE_SETS_H
#define HWCNT_PROBE_SETS_H

#include "survey.h"

static inline uint32_t *sets_new(struct survey *survey, size_t count)
{
	uint32_t *parents = allocate(survey, count, sizeof(*parents));

	for (uint32_t i = 0; parents && i < count; i++)
		parents[i] = i;
	return parents;
}

static inline uint32_t sets_find(uint32_t *parents, uint32_t member)
{
	while (parents[member] != member) {
		parents[member] = parents[parents[member]];
		member = parents[member];
	}
	return member;
}

/* Returns whether they were apart. */
static inline bool sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
	a = sets_find(parents, a);
	b = sets_find(parents, b);
	if (a < b)
		parents[b] = a;
	else
		parents[a] = b;
	return a != b;
}

#endif
