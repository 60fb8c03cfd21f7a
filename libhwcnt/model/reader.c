// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A reader's life and its settings. */
#include <sys/random.h>
#include <sys/stat.h>

#include "reader.h"

#define DEFAULT_ORIGINS (HWCNT_FROM_NETLINK | HWCNT_FROM_SYSFS | HWCNT_FROM_ETHTOOL)
#define ALL_ORIGINS                                                                  \
	(DEFAULT_ORIGINS | HWCNT_FROM_QPS | HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP | \
	 HWCNT_FROM_MODULES)
/* Tools that hold JSON's numbers as doubles keep this many. */
#define SERIES_BITS 53

struct hwcnt_reader *hwcnt_reader_new(void)
{
	struct hwcnt_reader *reader = calloc(1, sizeof(*reader));

	if (!reader)
		return NULL;
	reader->names = names_new();
	if (!reader->names || getentropy(&reader->series, sizeof(reader->series))) {
		names_release(reader->names);
		free(reader);
		return NULL;
	}
	reader->series = reader->series >> (64 - SERIES_BITS) | 1;
	reader->origins = DEFAULT_ORIGINS;
	reader->pace.qps_per_second = HWCNT_DEFAULT_QP_RATE;
	pthread_mutex_init(&reader->lock, NULL);
	return reader;
}

void hwcnt_reader_free(struct hwcnt_reader *reader)
{
	if (!reader)
		return;
	if (reader->stage)
		reader->stage->free(reader->stage);
	while (reader->histories)
		history_sweep(&reader->histories);
	names_release(reader->names);
	selection_free(&reader->selection);
	pthread_mutex_destroy(&reader->lock);
	free(reader->sysfs);
	free(reader);
}

static int begin_setting(struct hwcnt_reader *reader)
{
	pthread_mutex_lock(&reader->lock);
	return reader->has_started ? -EBUSY : 0;
}

static int end_setting(struct hwcnt_reader *reader, int error)
{
	pthread_mutex_unlock(&reader->lock);
	return error;
}

int hwcnt_reader_set_origins(struct hwcnt_reader *reader, unsigned int origins)
{
	int error = begin_setting(reader);

	if (origins & ~ALL_ORIGINS || !(origins & (HWCNT_FROM_NETLINK | HWCNT_FROM_SYSFS)))
		error = -EINVAL;
	if (!error)
		reader->origins = origins;
	return end_setting(reader, error);
}

int hwcnt_reader_set_sysfs(struct hwcnt_reader *reader, const char *root)
{
	struct stat status;
	char *copy;
	int error;

	if (stat(root, &status))
		return -errno;
	if (!S_ISDIR(status.st_mode))
		return -ENOTDIR;
	copy = strdup(root);
	if (!copy)
		return -ENOMEM;

	error = begin_setting(reader);
	free(error ? copy : reader->sysfs);
	if (!error) {
		reader->sysfs = copy;
		reader->origins = HWCNT_FROM_SYSFS |
				  (reader->origins & (HWCNT_FROM_HARDWARE | HWCNT_FROM_SETUP));
	}
	return end_setting(reader, error);
}

int hwcnt_reader_set_deadline(struct hwcnt_reader *reader, unsigned int milliseconds)
{
	int error = begin_setting(reader);

	if (!error)
		reader->deadline_ns = milliseconds * NS_PER_MS;
	return end_setting(reader, error);
}

int hwcnt_reader_set_qp_rate(struct hwcnt_reader *reader, unsigned int per_second)
{
	int error = begin_setting(reader);

	if (!per_second)
		error = -EINVAL;
	if (!error)
		reader->pace.qps_per_second = per_second;
	return end_setting(reader, error);
}

int reader_set_stage(struct hwcnt_reader *reader, struct reader_stage *stage)
{
	int error = begin_setting(reader);
	struct reader_stage *unused = error ? stage : reader->stage;

	if (unused)
		unused->free(unused);
	if (!error)
		reader->stage = stage;
	return end_setting(reader, error);
}

int hwcnt_reader_select_device(struct hwcnt_reader *reader, const char *glob)
{
	int error = begin_setting(reader);

	return end_setting(reader,
			   error ? error : globs_add_device(&reader->selection.devices, glob));
}

int hwcnt_reader_exclude_device(struct hwcnt_reader *reader, const char *glob)
{
	int error = begin_setting(reader);

	return end_setting(reader,
			   error ? error : globs_add_device(&reader->selection.excluded, glob));
}

int hwcnt_reader_select_counter(struct hwcnt_reader *reader, const char *glob)
{
	int error = begin_setting(reader);

	return end_setting(reader, error ? error : selection_add_counter(&reader->selection, glob));
}
