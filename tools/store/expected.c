// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "expected.h"
#include "page/whole_file.h"

struct hwcnt_snapshot *expected_load(const char *store, struct hwcnt_reader *reader)
{
	const struct store_path path = store_path(store, STORE_EXPECTED);
	FILE *file = fopen(path.chars, "re");
	struct hwcnt_snapshot *expected = NULL;
	char cause[HWCNT_CAUSE_SIZE];

	if (!file) {
		if (errno != ENOENT)
			warn("%s", text_printable(path.chars).chars);
		return NULL;
	}
	if (hwcnt_reader_load(reader, file, &expected, cause))
		warnx("%s is passed over: %s", text_printable(path.chars).chars,
		      text_printable(cause).chars);
	fclose(file);
	return expected;
}

/* Writes what @reader selects of the expectations, raised by @snapshot. */
static int rewrite(const char *store, struct hwcnt_reader *reader,
		   const struct hwcnt_snapshot *snapshot, bool is_forced)
{
	struct hwcnt_snapshot *expected = expected_load(store, reader);
	bool is_raised;
	int error = -hwcnt_baseline_raise(&expected, snapshot, &is_raised);

	if (!error && (is_raised || is_forced))
		error = store_save(store, STORE_EXPECTED, expected);
	hwcnt_snapshot_free(expected);
	hwcnt_reader_free(reader);
	return error;
}

int expected_raise(const char *store, const struct hwcnt_snapshot *snapshot)
{
	return rewrite(store, must(hwcnt_reader_new()), snapshot, false);
}

uint64_t accepted_number(const char *store)
{
	FILE *file = fopen(store_path(store, STORE_ACCEPTED).chars, "re");
	char line[32];
	bool has_line = file && fgets(line, sizeof(line), file);

	if (file)
		fclose(file);
	return has_line ? strtoull(line, NULL, 10) : 0;
}

uint64_t next_number(const char *store, const struct entries *list)
{
	uint64_t kept = list->count ? list->entries[list->count - 1].stamp.number : 0;
	uint64_t accepted = accepted_number(store);

	return MAX(kept, accepted) + 1;
}

/* A name is a slip unless its device is there, or is expected. */
static void check_names(const char *store, const struct reading *reading,
			const struct hwcnt_snapshot *now)
{
	struct hwcnt_snapshot *known = expected_load(store, reading->reader);

	for (const char **glob = reading->device_globs; *glob; glob++)
		if (!snapshot_has_device(now, *glob) &&
		    !(known && snapshot_has_device(known, *glob)))
			errx(EXIT_FAILURE,
			     "no RDMA device or port that is there or expected matches '%s'",
			     text_printable(*glob).chars);
	hwcnt_snapshot_free(known);
}

static struct hwcnt_reader *reader_of_the_others(const struct reading *reading)
{
	struct hwcnt_reader *reader = must(hwcnt_reader_new());
	int error = *reading->device_globs ? 0 : hwcnt_reader_exclude_device(reader, "*");

	for (const char **glob = reading->device_globs; *glob && !error; glob++)
		error = hwcnt_reader_exclude_device(reader, *glob);
	if (error)
		errx(EXIT_FAILURE, "--accept: %s", strerror(-error));
	return reader;
}

static int note_acceptance(const char *store)
{
	struct entries list = store_list(store);
	const struct text line = text_format("%" PRIu64 "\n", next_number(store, &list));

	free(list.entries);
	return replace_whole_file(store_path(store, STORE_ACCEPTED).chars, line.chars,
				  strlen(line.chars));
}

void expected_accept(struct reading *reading)
{
	const char *store = store_required(reading);
	struct hwcnt_snapshot *now;
	int lock, error;

	if (reading->excludes)
		errx(EXIT_USAGE, "--accept takes no --exclude; name the devices that have changed");
	lock = store_lock(store);
	if (lock < 0)
		errx(EXIT_FAILURE, "%s: %s", text_printable(store).chars, strerror(-lock));
	reading_add_origin(reading, HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP);
	now = reading_take(reading);
	check_names(store, reading, now);
	error = rewrite(store, reader_of_the_others(reading), now, true) ?: note_acceptance(store);
	hwcnt_snapshot_free(now);
	close(lock);
	if (error)
		errx(EXIT_FAILURE, "%s: %s", text_printable(store).chars, strerror(error));
}
