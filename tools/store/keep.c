// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "common/array_size.h"
#include "common/exit_status.h"
#include "common/output.h"
#include "expected.h"
#include "keep.h"
#include "page/whole_file.h"

#define BLOCK_SIZE 4096
#define GZIP_HEADER 16 /* added to zlib's window bits */
#define ZLIB_MEMORY_LEVEL 8
/* A card that has hung must not keep the others out of the store. */
#define DEADLINE_MS 60000

uint64_t parse_store_size(const char *argument)
{
	static const char prefixes[] = "KMG";
	char *unit;
	double size = strtod(argument, &unit);
	const char *prefix;

	unit += strspn(unit, " ");
	prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
	if (!prefix ||
	    (unit[1] && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0) ||
	    !(size >= 0.001 && size < 1e9))
		errx(EXIT_USAGE, "--keep-size: '%s' is not a size, such as 500K, 64M or 1G",
		     text_printable(argument).chars);
	return (uint64_t)(size * (double)(1024ULL << 10 * (prefix - prefixes)));
}

static char *gzip(const char *text, size_t *size)
{
	z_stream stream = { .next_in = (const Bytef *)text, .avail_in = *size };
	char *bytes;

	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_HEADER,
			 ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		errx(EXIT_FAILURE, "out of memory");
	stream.avail_out = deflateBound(&stream, *size);
	bytes = must(malloc(stream.avail_out));
	stream.next_out = (Bytef *)bytes;
	if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
		errx(EXIT_FAILURE, "cannot compress the snapshot");
	*size = stream.total_out;
	deflateEnd(&stream);
	return bytes;
}

/* A writer that is killed leaves the draft of replace_whole_file() behind. */
static int is_draft(const struct dirent *file)
{
	static const char *const globs[] = { "[0-9]*_*_*_*.json.gz.??????", STORE_LATEST ".??????",
					     STORE_EXPECTED ".??????", STORE_ACCEPTED ".??????" };

	for (size_t i = 0; i < ARRAY_SIZE(globs); i++)
		if (!fnmatch(globs[i], file->d_name, 0))
			return true;
	return false;
}

static void remove_drafts(const char *store)
{
	struct dirent **files = NULL;
	int count = scandir(store, &files, is_draft, NULL);

	for (int i = 0; i < count; i++) {
		unlink(store_path(store, files[i]->d_name).chars);
		free(files[i]);
	}
	free(files);
}

static uint64_t space_of(const char *store, const char *name)
{
	struct stat status;

	if (stat(store_path(store, name).chars, &status))
		return 0;
	return roundup(status.st_size, BLOCK_SIZE);
}

/* Keeps as many of the newest as fit in @room. */
static void prune(const char *store, const struct entries *list, uint64_t room)
{
	uint64_t used = 0;

	for (size_t i = list->count; i--;) {
		const struct text name = stamp_name(&list->entries[i].stamp);

		used += space_of(store, name.chars);
		if (used > room && unlink(store_path(store, name.chars).chars))
			err(EXIT_FAILURE, "cannot remove %s", name.chars);
	}
}

/* Returns 0 or an errno. */
static int add_entry(const char *store, const struct entries *list, const struct stamp *stamp,
		     const struct hwcnt_snapshot *snapshot, uint64_t limit)
{
	size_t text_size, size;
	char *text = snapshot_text(snapshot, &text_size), *bytes;
	uint64_t needed;
	int error;

	size = text_size;
	bytes = gzip(text, &size);
	/* "." is the directory's own list of names. */
	needed = roundup(size, BLOCK_SIZE) + roundup(text_size, BLOCK_SIZE) + space_of(store, ".") +
		 space_of(store, STORE_EXPECTED) + space_of(store, STORE_ACCEPTED);
	if (needed > limit)
		errx(EXIT_FAILURE, "--keep-size: one snapshot of this host needs %" PRIu64 "K",
		     needed / 1024);
	prune(store, list, limit - needed);
	error = replace_whole_file(store_path(store, stamp_name(stamp).chars).chars, bytes, size);
	if (!error)
		error = replace_whole_file(store_path(store, STORE_LATEST).chars, text, text_size);
	free(bytes);
	free(text);
	return error;
}

void keep_snapshot(struct reading *reading, uint64_t limit)
{
	const char *store = store_required(reading);
	struct hwcnt_snapshot *snapshot;
	struct entries list;
	struct stamp stamp;
	int lock, error, expected_error;

	if (*reading->counter_globs || reading->by || reading->json)
		errx(EXIT_USAGE,
		     "--keep takes every counter and prints nothing, so it has no --counter, --by or --json");
	reading_add_origin(reading, HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP | HWCNT_FROM_MODULES);
	/* It is taken under the lock, since two in the wrong order would look like a reset. */
	lock = store_lock(store);
	if (lock < 0)
		errx(EXIT_FAILURE, "%s: %s", text_printable(store).chars, strerror(-lock));
	remove_drafts(store);
	list = store_list(store);
	stamp = stamp_now(next_number(store, &list));
	hwcnt_reader_set_deadline(reading->reader, DEADLINE_MS);
	snapshot = reading_take(reading);
	if (*reading->device_globs)
		reading_check(reading, snapshot);
	expected_error = expected_raise(store, snapshot);
	error = add_entry(store, &list, &stamp, snapshot, limit) ?: expected_error;
	hwcnt_snapshot_free(snapshot);
	free(list.entries);
	close(lock);
	if (error)
		errx(EXIT_FAILURE, "cannot keep the snapshot in %s: %s",
		     text_printable(store).chars, strerror(error));
}
