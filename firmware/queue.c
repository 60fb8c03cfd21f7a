// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device.h"

int hwcnt_fw_queue_create(struct hwcnt_fw *fw, void *owner, struct hwcnt_fw_queue **queue)
{
	*queue = fw_alloc(sizeof(**queue));
	if (!*queue)
		return -ENOMEM;
	(*queue)->fw = fw;
	(*queue)->owner = owner;
	return 0;
}

void hwcnt_fw_queue_set_ready(struct hwcnt_fw_queue *queue, bool ready)
{
	fw_store(&queue->ready, ready);
}

static void release_queue(struct hwcnt_fw *fw, struct fw_retired *retired)
{
	fw_free(fw_container_of(retired, struct hwcnt_fw_queue, retired));
}

int hwcnt_fw_queue_destroy(struct hwcnt_fw_queue *queue)
{
	struct hwcnt_fw *fw = queue->fw;
	int err = 0;

	fw_mutex_lock(fw->mutex);
	if (queue->rules)
		err = -EBUSY;
	else
		fw_retire(fw, &queue->retired, release_queue);
	fw_reclaim_throttle(fw);
	fw_mutex_unlock(fw->mutex);
	return err;
}
