// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "modules.h"
#include "store.h"

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* A reader of its own lets the file's texts go with the snapshot. */
static struct hwcnt_snapshot *load(const char *path)
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	struct hwcnt_snapshot *snapshot = NULL;
	FILE *file = fopen(path, "re");
	char cause[HWCNT_CAUSE_SIZE];

	if (reader && file && hwcnt_reader_load(reader, file, &snapshot, cause))
		snapshot = NULL;
	if (file)
		fclose(file);
	hwcnt_reader_free(reader);
	return snapshot;
}

/* Without a sound file, the snapshot itself says that the modules were skipped. */
static void refresh(struct last_kept *kept, const char *path)
{
	struct stat status = {};
	bool exists = !stat(path, &status);

	if (is_same_file(&status, &kept->status))
		return;
	hwcnt_snapshot_free(kept->snapshot);
	kept->snapshot = exists ? load(path) : NULL;
	kept->status = status;
}

int modules_follow(struct last_kept *kept, const struct reading *reading,
		   struct hwcnt_snapshot *snapshot, unsigned int milliseconds)
{
	if (reading->sysfs)
		return 0;
	refresh(kept, store_path(store_of(reading), STORE_LATEST).chars);
	return hwcnt_reader_add_modules(reading->reader, snapshot, milliseconds, kept->snapshot);
}

void modules_add(const struct reading *reading, struct hwcnt_snapshot *snapshot,
		 unsigned int milliseconds)
{
	struct last_kept kept = {};
	int error = modules_follow(&kept, reading, snapshot, milliseconds);

	hwcnt_snapshot_free(kept.snapshot);
	if (error)
		errx(EXIT_FAILURE, "cannot read the modules: %s", strerror(-error));
}
