// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include <zlib.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "page/whole_file.h"
#include "store.h"

const char *store_of(const struct reading *reading)
{
	if (reading->store)
		return reading->store;
	return reading->sysfs ? NULL : STORE_DIRECTORY;
}

const char *store_required(const struct reading *reading)
{
	const char *store = store_of(reading);

	if (!store)
		errx(EXIT_USAGE, "with --sysfs, give the directory of kept snapshots: --store DIR");
	return store;
}

struct store_path store_path(const char *store, const char *name)
{
	struct store_path path;

	if (snprintf(path.chars, sizeof(path.chars), "%s/%s", store, name) >= PATH_MAX)
		errx(EXIT_USAGE, "--store: the path is too long");
	return path;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

struct stamp stamp_now(uint64_t number)
{
	struct stamp stamp = { number, read_clock(CLOCK_REALTIME), read_clock(CLOCK_BOOTTIME), "" };
	FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");

	if (!file || !fgets(stamp.boot_id, sizeof(stamp.boot_id), file))
		stamp.boot_id[0] = '\0';
	if (file)
		fclose(file);
	return stamp;
}

struct text stamp_name(const struct stamp *stamp)
{
	return text_format("%010" PRIu64 "_%" PRIu64 "_%" PRIu64 "_%s.json.gz", stamp->number,
			   stamp->clock_ns, stamp->uptime_ns, stamp->boot_id);
}

/* Only a name that stamp_name() gives is taken, so that no other file is ever removed. */
static bool parse_name(const char *name, struct stamp *stamp)
{
	uint64_t *numbers[] = { &stamp->number, &stamp->clock_ns, &stamp->uptime_ns };
	char *rest = (char *)name;

	for (size_t i = 0; i < 3; i++) {
		*numbers[i] = strtoull(rest, &rest, 10);
		if (*rest++ != '_')
			return false;
	}
	snprintf(stamp->boot_id, sizeof(stamp->boot_id), "%.*s",
		 (int)MIN(strcspn(rest, "."), BOOT_ID_LENGTH), rest);
	return !strcmp(stamp_name(stamp).chars, name);
}

static int compare_entries(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return (a->stamp.number > b->stamp.number) - (a->stamp.number < b->stamp.number);
}

static uint64_t time_before(uint64_t time_ns, uint64_t span_ns)
{
	return time_ns > span_ns ? time_ns - span_ns : 1;
}

/*
 * The clock may have been set since a snapshot was kept, but the uptime is never set. Only the last
 * snapshot of an earlier boot has to go by its clock, or by the next boot if that was ahead.
 */
static void set_times(struct entries *list)
{
	struct entry later = { .stamp = stamp_now(0) };

	list->now_ns = later.time_ns = later.stamp.clock_ns;
	for (size_t i = list->count; i--; later = list->entries[i]) {
		struct entry *entry = &list->entries[i];
		const struct stamp *stamp = &entry->stamp;

		if (!strcmp(stamp->boot_id, later.stamp.boot_id) &&
		    stamp->uptime_ns <= later.stamp.uptime_ns)
			entry->time_ns = time_before(later.time_ns,
						     later.stamp.uptime_ns - stamp->uptime_ns);
		else if (stamp->clock_ns < later.time_ns)
			entry->time_ns = MAX(stamp->clock_ns, 1);
		else
			entry->time_ns = time_before(later.time_ns, later.stamp.uptime_ns);
	}
}

struct entries store_list(const char *store)
{
	struct dirent **files = NULL;
	int count = scandir(store, &files, NULL, NULL);
	struct entries list = {};

	if (count < 0 && errno != ENOENT)
		err(EXIT_FAILURE, "%s", text_printable(store).chars);
	list.entries = must(calloc(MAX(count, 1), sizeof(*list.entries)));
	for (int i = 0; i < count; i++) {
		list.count += parse_name(files[i]->d_name, &list.entries[list.count].stamp);
		free(files[i]);
	}
	free(files);
	qsort(list.entries, list.count, sizeof(*list.entries), compare_entries);
	set_times(&list);
	return list;
}

/* Returns why it failed, or NULL. The CRC of gzip shows a file that is torn or altered. */
static const char *inflate_file(gzFile file, FILE *out)
{
	char buffer[BUFSIZ];
	bool is_gzip = !gzdirect(file);
	int size;

	while ((size = gzread(file, buffer, sizeof(buffer))) > 0)
		fwrite(buffer, 1, size, out);
	if (gzclose(file) != Z_OK || size < 0 || !is_gzip)
		return "it is damaged";
	return NULL;
}

struct hwcnt_snapshot *store_load(const char *store, const struct entry *entry,
				  const struct reading *reading)
{
	const struct store_path path = store_path(store, stamp_name(&entry->stamp).chars);
	gzFile compressed = gzopen(path.chars, "rbe");
	struct hwcnt_snapshot *snapshot = NULL;
	char *text = NULL, cause[HWCNT_CAUSE_SIZE];
	const char *failure = compressed ? NULL : strerror(errno);
	size_t size;
	FILE *file = must(open_memstream(&text, &size));

	if (compressed)
		failure = inflate_file(compressed, file);
	if (fclose(file))
		errx(EXIT_FAILURE, "out of memory");
	if (!failure) {
		netdevs_close(&reading->netdevs);
		file = must(fmemopen(text, size + !size, "r"));
		if (hwcnt_reader_load(reading->reader, file, &snapshot, cause))
			failure = cause;
		fclose(file);
	}
	if (failure)
		warnx("%s is passed over: %s", text_printable(path.chars).chars,
		      text_printable(failure).chars);
	free(text);
	return snapshot;
}

int store_lock(const char *store)
{
	int lock, error;

	/* Any user may check the past. */
	umask(S_IWGRP | S_IWOTH);
	if (mkdir(store, ACCESSPERMS) && errno != EEXIST)
		return -errno;
	/* Whoever can open this file can hold the writers up. */
	lock = open(store_path(store, "lock").chars, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
		    S_IRUSR | S_IWUSR);
	if (lock < 0)
		return -errno;
	if (!flock(lock, LOCK_EX))
		return lock;
	error = errno;
	close(lock);
	return -error;
}

char *snapshot_text(const struct hwcnt_snapshot *snapshot, size_t *size)
{
	char *text;
	FILE *stream = must(open_memstream(&text, size));

	print_snapshot(snapshot, stream, HWCNT_SAVE_ONE_LINE);
	if (fclose(stream))
		errx(EXIT_FAILURE, "out of memory");
	return text;
}

int store_save(const char *store, const char *name, const struct hwcnt_snapshot *snapshot)
{
	size_t size;
	char *text = snapshot_text(snapshot, &size);
	int error = replace_whole_file(store_path(store, name).chars, text, size);

	free(text);
	return error;
}
