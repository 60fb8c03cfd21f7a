/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What is saved must load, and then save as the same text. */
#ifndef ROUND_TRIP_H
#define ROUND_TRIP_H

#include <hwcnt.h>

#include "target.h"

static inline struct hwcnt_snapshot *load_text(const void *text, size_t size,
					       char cause[HWCNT_CAUSE_SIZE])
{
	struct hwcnt_reader *reader = hwcnt_reader_new();
	FILE *file = fmemopen((void *)text, size, "r");
	struct hwcnt_snapshot *snapshot;

	if (hwcnt_reader_load(reader, file, &snapshot, cause))
		snapshot = NULL;
	fclose(file);
	hwcnt_reader_free(reader);
	return snapshot;
}

static inline char *save_text(const struct hwcnt_snapshot *snapshot)
{
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	REQUIRE(!hwcnt_snapshot_save(snapshot, file, HWCNT_SAVE_ONE_LINE));
	fclose(file);
	return text;
}

static inline void require_round_trip(const struct hwcnt_snapshot *snapshot)
{
	char *first = save_text(snapshot), *second, cause[HWCNT_CAUSE_SIZE];
	struct hwcnt_snapshot *loaded = load_text(first, strlen(first), cause);

	if (!loaded)
		fprintf(stderr, "%s: %s", cause, first);
	REQUIRE(loaded);
	second = save_text(loaded);
	if (strcmp(first, second) != 0)
		fprintf(stderr, "%s%s", first, second);
	REQUIRE(!strcmp(first, second));
	hwcnt_snapshot_free(loaded);
	free(first);
	free(second);
}

#endif
