// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "reclaim.h"

/* Long enough for one grace period to serve a burst of removals. */
#define RECLAIM_DELAY_US 10000
#define MAX_FRESH 32768

static void note_fresh(struct fw_reclaim *reclaim)
{
	fw_mutex_assert_held(reclaim->mutex);
	if (!reclaim->fresh_count++)
		fw_work_schedule(reclaim->work, RECLAIM_DELAY_US);
}

void fw_retire(struct fw_reclaim *reclaim, struct fw_retired *retired,
	       void (*release)(void *owner, struct fw_retired *retired), void *owner)
{
	*retired = (struct fw_retired){ reclaim->fresh, release, owner };
	reclaim->fresh = retired;
	note_fresh(reclaim);
}

void fw_retire_bulk(struct fw_reclaim *reclaim, struct fw_retired *retired,
		    void (*release)(void *owner, struct fw_retired *retired), void *owner)
{
	*retired = (struct fw_retired){ reclaim->bulk, release, owner };
	reclaim->bulk = retired;
	note_fresh(reclaim);
}

/* Returns whether any are left. */
static bool release_batch(struct fw_retired **list)
{
	for (u32 count = 0; *list && count < FW_BATCH; count++) {
		struct fw_retired *retired = *list;

		*list = retired->next;
		retired->release(retired->owner, retired);
	}
	return *list;
}

static void release_all(struct fw_retired **list)
{
	while (release_batch(list))
		fw_yield();
}

void fw_reclaim_now(struct fw_reclaim *reclaim)
{
	fw_mutex_assert_held(reclaim->mutex);
	if (!reclaim->fresh_count && !reclaim->waiting)
		return;
	fw_synchronize();
	release_all(&reclaim->waiting);
	release_all(&reclaim->fresh);
	release_all(&reclaim->bulk);
	reclaim->fresh_count = 0;
}

void fw_reclaim_throttle(struct fw_reclaim *reclaim)
{
	if (reclaim->fresh_count > MAX_FRESH)
		fw_reclaim_now(reclaim);
}

static void reclaim_work(void *argument)
{
	struct fw_reclaim *reclaim = argument;
	struct fw_retired *bulk;

	fw_mutex_lock(reclaim->mutex);
	reclaim->waiting = reclaim->fresh;
	bulk = reclaim->bulk;
	reclaim->fresh = reclaim->bulk = NULL;
	reclaim->fresh_count = 0;
	fw_mutex_unlock(reclaim->mutex);

	fw_synchronize();

	release_all(&bulk);
	fw_mutex_lock(reclaim->mutex);
	while (release_batch(&reclaim->waiting))
		fw_mutex_share(reclaim->mutex);
	fw_mutex_unlock(reclaim->mutex);
}

int fw_reclaim_init(struct fw_reclaim *reclaim, struct fw_mutex *mutex)
{
	reclaim->mutex = mutex;
	reclaim->work = fw_work_create(reclaim_work, reclaim);
	return reclaim->work ? 0 : -ENOMEM;
}

void fw_reclaim_destroy(struct fw_reclaim *reclaim)
{
	fw_work_destroy(reclaim->work);
	fw_mutex_lock(reclaim->mutex);
	fw_reclaim_now(reclaim);
	fw_mutex_unlock(reclaim->mutex);
}
