// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "reclaim.h"
#include "device.h"

/* Long enough for one grace period to serve a burst of removals. */
#define RECLAIM_DELAY_US 10000
#define MAX_FRESH 32768

void fw_retire(struct hwcnt_fw *fw, struct fw_retired *retired,
	       void (*release)(struct hwcnt_fw *fw, struct fw_retired *retired))
{
	struct fw_reclaim *reclaim = &fw->reclaim;

	retired->release = release;
	retired->next = reclaim->fresh;
	reclaim->fresh = retired;
	if (!reclaim->fresh_count++)
		fw_work_schedule(reclaim->work, RECLAIM_DELAY_US);
}

static void release_all(struct hwcnt_fw *fw, struct fw_retired **list)
{
	for (u32 count = 1; *list; count++) {
		struct fw_retired *retired = *list;

		*list = retired->next;
		retired->release(fw, retired);
		if (count % FW_BATCH == 0)
			fw_yield();
	}
}

void fw_reclaim_now(struct hwcnt_fw *fw)
{
	struct fw_reclaim *reclaim = &fw->reclaim;

	if (!reclaim->fresh && !reclaim->waiting)
		return;
	fw_synchronize();
	release_all(fw, &reclaim->waiting);
	release_all(fw, &reclaim->fresh);
	reclaim->fresh_count = 0;
}

void fw_reclaim_throttle(struct hwcnt_fw *fw)
{
	if (fw->reclaim.fresh_count > MAX_FRESH)
		fw_reclaim_now(fw);
}

void fw_reclaim_work(void *argument)
{
	struct hwcnt_fw *fw = argument;
	struct fw_reclaim *reclaim = &fw->reclaim;

	fw_mutex_lock(fw->mutex);
	reclaim->waiting = reclaim->fresh;
	reclaim->fresh = NULL;
	reclaim->fresh_count = 0;
	fw_mutex_unlock(fw->mutex);

	fw_synchronize();

	fw_mutex_lock(fw->mutex);
	release_all(fw, &reclaim->waiting);
	fw_mutex_unlock(fw->mutex);
}
