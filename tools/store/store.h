/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The directory in which snapshots are kept. docs/history.md has its format. */
#ifndef HWCNT_STORE_H
#define HWCNT_STORE_H

#include <limits.h>

#include "reading/reading.h"

#define STORE_DIRECTORY "/var/lib/hwcnt"
#define STORE_LATEST "latest.json"
#define STORE_EXPECTED "expected.json"
#define STORE_ACCEPTED "accepted"

#define BOOT_ID_LENGTH 36

struct store_path {
	char chars[PATH_MAX];
};

/* When a snapshot was kept. All of it is in the name of its file. */
struct stamp {
	uint64_t number; /* gives the order, whatever the clock did */
	uint64_t clock_ns;
	uint64_t uptime_ns;
	char boot_id[BOOT_ID_LENGTH + 1];
};

struct entry {
	struct stamp stamp;
	uint64_t time_ns; /* by the clock as it is set now */
};

/* Oldest first. */
struct entries {
	struct entry *entries;
	size_t count;
	uint64_t now_ns;
};

/* That of --store, or else the host's own. NULL under --sysfs alone, which may be another host. */
const char *store_of(const struct reading *reading);
/* The same, but exits if there is none. */
const char *store_required(const struct reading *reading);
struct store_path store_path(const char *store, const char *name);

struct stamp stamp_now(uint64_t number);
struct text stamp_name(const struct stamp *stamp);

/* A store that does not exist is empty. Exits if it cannot be read. The caller frees the array. */
struct entries store_list(const char *store);
/* NULL, with a warning, if its file is damaged. */
struct hwcnt_snapshot *store_load(const char *store, const struct entry *entry,
				  const struct reading *reading);

/* Makes the store, and waits for other writers. Returns a descriptor to close, or -errno. */
int store_lock(const char *store);
/* With the lock. Returns 0 or an errno. */
int store_save(const char *store, const char *name, const struct hwcnt_snapshot *snapshot);
/* As one line of JSON, which the caller frees. */
char *snapshot_text(const struct hwcnt_snapshot *snapshot, size_t *size);

#endif
