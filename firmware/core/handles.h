/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Numbers a context's objects from 1, and finds them again. Empty when zeroed. */
#ifndef FW_HANDLES_H
#define FW_HANDLES_H

#include "quota.h"

struct fw_handles {
	struct fw_handle_entry **blocks;
	u32 count; /* of blocks */
	u32 room; /* for blocks; a power of two */
	u32 highest; /* no handle above was ever given out */
	u32 vacant; /* the handle to reuse next, or 0 */
};

/* Makes room for one fw_handles_add(), so that it cannot fail. */
int fw_handles_reserve(struct fw_handles *handles, struct fw_user *user);
u32 fw_handles_add(struct fw_handles *handles, void *object);
/* NULL for any number that is not a current handle. */
void *fw_handles_find(const struct fw_handles *handles, u64 handle);
void fw_handles_remove(struct fw_handles *handles, u32 handle);
void fw_handles_destroy(struct fw_handles *handles, struct fw_user *user);

#endif
