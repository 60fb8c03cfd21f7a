/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Adds a snapshot to the store. */
#ifndef HWCNT_STORE_KEEP_H
#define HWCNT_STORE_KEEP_H

#include "store.h"

#define DEFAULT_STORE_SIZE (64 << 20)

/* Each exits with a message on failure. */
uint64_t parse_store_size(const char *argument);
/* Takes it now, and removes the oldest so that the store has at most @limit bytes of the disk. */
void keep_snapshot(struct reading *reading, uint64_t limit);

#endif
