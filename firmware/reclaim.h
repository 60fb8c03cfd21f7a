/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Frees what the packet path may still be reading, once it no longer can be. */
#ifndef FW_RECLAIM_H
#define FW_RECLAIM_H

#include "util.h"

struct hwcnt_fw;

struct fw_retired {
	struct fw_retired *next;
	void (*release)(struct hwcnt_fw *fw, struct fw_retired *retired);
};

struct fw_reclaim {
	struct fw_retired *fresh; /* no grace period has started for these */
	struct fw_retired *waiting; /* the work is waiting on these */
	u32 fresh_count;
	struct fw_work *work;
};

/* All but the work need the device's mutex, which is also held for release(). */
void fw_retire(struct hwcnt_fw *fw, struct fw_retired *retired,
	       void (*release)(struct hwcnt_fw *fw, struct fw_retired *retired));
/* Waits for a grace period, and releases everything. */
void fw_reclaim_now(struct hwcnt_fw *fw);
/* Does so if a caller retires memory faster than the work frees it. */
void fw_reclaim_throttle(struct hwcnt_fw *fw);
void fw_reclaim_work(void *argument);

#endif
