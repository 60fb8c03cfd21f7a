// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Memory regions. The firmware never reaches a region: the process copies frames itself,
 * or names their bytes in a system call. So a region is a row in a table here, and pins nothing.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "provider.h"

/* The low bits of a key change whenever its row is used again, and are never 0. */
#define GENERATIONS ((1 << HWCNT_KEY_SHIFT) - 1)

#define REMOTE_WRITES (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)
#define KNOWN_ACCESS                                                                            \
	(IBV_ACCESS_LOCAL_WRITE | REMOTE_WRITES | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_MW_BIND | \
	 IBV_ACCESS_ZERO_BASED | IBV_ACCESS_HUGETLB | IB_UVERBS_ACCESS_OPTIONAL_RANGE)

/* Refuses what a card's driver could not pin. Before Linux 5.14 that cannot be asked. */
static bool is_accessible(char *start, size_t length, bool is_writable)
{
	size_t skew = (uintptr_t)start % sysconf(_SC_PAGESIZE);
	int advice = is_writable ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;

	return !madvise(start - skew, length + skew, advice) || madvise(NULL, 0, advice);
}

static int check_region(const struct hwcnt_region *region)
{
	bool is_writable = region->access & IBV_ACCESS_LOCAL_WRITE;

	if (region->access & IBV_ACCESS_ON_DEMAND)
		return EOPNOTSUPP;
	if (region->access & ~KNOWN_ACCESS || (region->access & REMOTE_WRITES && !is_writable) ||
	    !region->length || region->length > HWCNT_MAX_REGION_SIZE ||
	    region->iova + region->length < region->iova)
		return EINVAL;
	return is_accessible(region->start, region->length, is_writable) ? 0 : EFAULT;
}

static int grow(struct hwcnt_regions *regions)
{
	u32 count = regions->count ? 2 * regions->count : 16;
	struct hwcnt_region *rows;

	rows = count <= HWCNT_MAX_REGIONS ? reallocarray(regions->rows, count, sizeof(*rows)) :
					    NULL;
	if (!rows)
		return ENOMEM;
	for (u32 i = regions->count; i < count; i++)
		rows[i] = (struct hwcnt_region){ .next_free = i + 1 };
	regions->rows = rows;
	regions->count = count;
	return 0;
}

static int add_region(struct hwcnt_regions *regions, struct hwcnt_region *region)
{
	int error;

	pthread_rwlock_wrlock(&regions->lock);
	error = regions->first_free == regions->count ? grow(regions) : 0;
	if (!error) {
		struct hwcnt_region *row = &regions->rows[regions->first_free];

		region->key = regions->first_free << HWCNT_KEY_SHIFT |
			      ((row->key & GENERATIONS) % GENERATIONS + 1);
		regions->first_free = row->next_free;
		*row = *region;
	}
	pthread_rwlock_unlock(&regions->lock);
	return error;
}

struct ibv_mr *hwcnt_reg_mr(struct ibv_pd *pd, void *start, size_t length, uint64_t iova,
			    int access)
{
	struct hwcnt_region region = {
		.pd = to_pd(pd)->protection,
		.start = start,
		.iova = access & IBV_ACCESS_ZERO_BASED ? 0 : iova,
		.length = length,
		.access = access,
	};
	int error = check_region(&region);
	struct ibv_mr *mr;

	if (error)
		return fail_with(error);
	mr = calloc(1, ABI_MR_SIZE);
	if (!mr)
		return NULL;
	error = add_region(&to_context(pd->context)->regions, &region);
	if (error) {
		free(mr);
		return fail_with(error);
	}
	to_pd(pd)->users++;
	mr->handle = mr->lkey = mr->rkey = region.key;
	return mr;
}

/* The region keeps its keys, and stays as it was if this fails. The library updates @mr. */
int hwcnt_rereg_mr(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *start, size_t length,
		   int access)
{
	struct hwcnt_regions *regions = &to_context(mr->context)->regions;
	u32 index = mr->handle >> HWCNT_KEY_SHIFT;
	struct hwcnt_region region;
	int error;

	if (!(flags & IBV_REREG_MR_CHANGE_PD))
		pd = mr->pd;
	if (!pd || pd->context != mr->context)
		return errno = EINVAL;
	pthread_rwlock_rdlock(&regions->lock);
	region = regions->rows[index];
	pthread_rwlock_unlock(&regions->lock);

	region.pd = to_pd(pd)->protection;
	if (flags & IBV_REREG_MR_CHANGE_ACCESS)
		region.access = access;
	if (flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
		region.start = start;
		region.iova = (uintptr_t)start;
		region.length = length;
	}
	if (region.access & IBV_ACCESS_ZERO_BASED)
		region.iova = 0;
	error = check_region(&region);
	if (error)
		return errno = error;

	pthread_rwlock_wrlock(&regions->lock);
	regions->rows[index] = region;
	pthread_rwlock_unlock(&regions->lock);
	to_pd(pd)->users++;
	to_pd(mr->pd)->users--;
	return 0;
}

int hwcnt_dereg_mr(struct ibv_mr *mr)
{
	struct hwcnt_regions *regions = &to_context(mr->context)->regions;
	u32 index = mr->handle >> HWCNT_KEY_SHIFT;

	pthread_rwlock_wrlock(&regions->lock);
	regions->rows[index].pd = NULL;
	regions->rows[index].next_free = regions->first_free;
	regions->first_free = index;
	pthread_rwlock_unlock(&regions->lock);
	to_pd(mr->pd)->users--;
	free(mr);
	return 0;
}
