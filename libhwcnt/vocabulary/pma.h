/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The counters of InfiniBand's performance management agent, which are alike on every driver. */
#ifndef HWCNT_VOCABULARY_PMA_H
#define HWCNT_VOCABULARY_PMA_H

#include "source.h"

/* Up to an empty entry. They include the stand-in for a port that has no agent. */
extern struct source pma_sources[];

/* Of a file in PMA_COUNTERS. */
struct pma_width {
	uint64_t sticks_at; /* or 0 */
	bool may_be_wide; /* and so not stick */
	bool proves_wide; /* only an agent with 64-bit counters has this file */
};

struct pma_width pma_width_of(const char *file);

#endif
