/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a host is expected to have: the best that it has been since a change was last accepted. */
#ifndef HWCNT_STORE_EXPECTED_H
#define HWCNT_STORE_EXPECTED_H

#include "store.h"

/* What @reader selects of it. NULL if there is none, or with a warning if it is damaged. */
struct hwcnt_snapshot *expected_load(const char *store, struct hwcnt_reader *reader);
/* With the lock. Returns 0 or an errno. */
int expected_raise(const char *store, const struct hwcnt_snapshot *snapshot);
/* Expects the selected devices to be as they are now. Exits with a message on failure. */
void expected_accept(struct reading *reading);

/* An acceptance has a place in the order of the snapshots. This is that of the last, or 0. */
uint64_t accepted_number(const char *store);
uint64_t next_number(const char *store, const struct entries *list);

#endif
