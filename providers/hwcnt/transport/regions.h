/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A context's table of memory regions, and the one check that leads from a key to memory. */
#ifndef HWCNT_REGIONS_H
#define HWCNT_REGIONS_H

#include "objects.h"

/* The bits of a key above these are its row. */
#define HWCNT_KEY_SHIFT 8

struct hwcnt_region {
	const struct hwcnt_pd *pd; /* NULL in a free row */
	char *start;
	u64 iova;
	u64 length;
	u32 key;
	u32 next_free;
	int access; /* enum ibv_access_flags */
};

struct hwcnt_regions {
	pthread_rwlock_t lock; /* read-held while a region's memory is in use */
	struct hwcnt_region *rows;
	u32 count;
	u32 first_free;
};

/* With the regions' lock held. NULL unless @piece lies in a region of @pd that allows @access. */
static inline void *hwcnt_resolve(struct ibv_pd *pd, const struct ibv_sge *piece, int access)
{
	const struct hwcnt_regions *regions = to_pd(pd)->regions;
	const struct hwcnt_region *region;
	u64 offset;

	if (piece->lkey >> HWCNT_KEY_SHIFT >= regions->count)
		return NULL;
	region = &regions->rows[piece->lkey >> HWCNT_KEY_SHIFT];
	offset = piece->addr - region->iova;
	if (region->key != piece->lkey || region->pd != to_pd(pd)->protection ||
	    access & ~region->access || offset > region->length ||
	    piece->length > region->length - offset)
		return NULL;
	return region->start + offset;
}

#endif
