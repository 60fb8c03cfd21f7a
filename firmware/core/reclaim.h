/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Frees what the packet path may still be reading, once it no longer can be. */
#ifndef FW_RECLAIM_H
#define FW_RECLAIM_H

#include "util.h"

struct fw_retired {
	struct fw_retired *next;
	void (*release)(void *owner, struct fw_retired *retired);
	void *owner;
};

/* Under the mutex, which is also held for release(). */
struct fw_reclaim {
	struct fw_mutex *mutex;
	struct fw_retired *fresh; /* no grace period has started for these */
	struct fw_retired *waiting; /* the work is waiting on these */
	struct fw_retired *bulk; /* as fresh */
	u32 fresh_count;
	struct fw_work *work;
};

/* These two take the mutex themselves, if they need it. */
int fw_reclaim_init(struct fw_reclaim *reclaim, struct fw_mutex *mutex);
void fw_reclaim_destroy(struct fw_reclaim *reclaim);

void fw_retire(struct fw_reclaim *reclaim, struct fw_retired *retired,
	       void (*release)(void *owner, struct fw_retired *retired), void *owner);
/* For a release() that takes long, and does not need the mutex. */
void fw_retire_bulk(struct fw_reclaim *reclaim, struct fw_retired *retired,
		    void (*release)(void *owner, struct fw_retired *retired), void *owner);
/* Waits for a grace period, and releases everything. */
void fw_reclaim_now(struct fw_reclaim *reclaim);
/* Does so if a caller retires memory faster than the work frees it. */
void fw_reclaim_throttle(struct fw_reclaim *reclaim);

#endif
