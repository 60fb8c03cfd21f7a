// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Carries a firmware over a fork, which copies its memory and none of its threads. */
#include "device/state.h"
#include "hwcnt_fw_user.h"
#include "threads.h"

void hwcnt_fw_freeze(struct hwcnt_fw *fw)
{
	fw_lock(&fw->core);
}

void hwcnt_fw_thaw(struct hwcnt_fw *fw)
{
	fw_unlock(&fw->core);
}

int hwcnt_fw_resume_in_child(struct hwcnt_fw *fw)
{
	struct fw_work *works[] = { fw->core.reclaim.work, fw->steering.rebuild_work,
				    fw->counters.refresh.work, fw->counters.refresh.settle_work };
	int err = 0;

	fw_mutex_forget_waiters(fw->core.mutex);
	fw_lock(&fw->core);
	for (size_t i = 0; i < FW_ARRAY_SIZE(works); i++)
		if (!fw_work_restart(works[i]))
			err = -EAGAIN;
	/* The work may have been half way through. */
	fw_reclaim_now(&fw->core.reclaim);
	fw_unlock(&fw->core);
	return err;
}
