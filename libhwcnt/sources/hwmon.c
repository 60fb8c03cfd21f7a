// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "hwmon.h"
#include "recording.h"

/* Drivers give 0 or all ones for a sensor or a limit that is not there, as in a copper cable. */
#define MAX_MILLIDEGREES 200000

static int read_item(int fd, unsigned int sensor, const char *item, char text[TEXT_FILE_SIZE])
{
	char file[32];

	snprintf(file, sizeof(file), "temp%u_%s", sensor, item);
	return read_text_file(fd, file, text);
}

static double parse_degrees(const char *text)
{
	uint64_t millidegrees;

	if (!parse_decimal(text + (*text == '-'), &millidegrees) || !millidegrees ||
	    millidegrees > MAX_MILLIDEGREES)
		return NAN;
	return (double)millidegrees / (*text == '-' ? -1000 : 1000);
}

static void read_limit(const struct record *record, enum attribute attribute, int fd,
		       unsigned int sensor, const char *item)
{
	char text[TEXT_FILE_SIZE];

	if (!read_item(fd, sensor, item, text) && parse_degrees(text) > 0)
		record_number(record, attribute, parse_degrees(text));
}

static void add_sensor(struct scan *scan, int fd, unsigned int sensor, double degrees)
{
	const struct record record = record_new_row(scan, &scan->device->setup, GROUP_sensors);
	char name[TEXT_FILE_SIZE];

	/* The name is a label of the exporter's, so two sensors must not share one. */
	if (read_item(fd, sensor, "label", name) || !*name ||
	    setup_find_row(record.setup, ATTRIBUTE_sensors_name, name) != NO_ROW)
		snprintf(name, sizeof(name), "temp%u", sensor);
	if (setup_find_row(record.setup, ATTRIBUTE_sensors_name, name) != NO_ROW)
		snprintf(name, sizeof(name), "temp%u_%u", sensor, record.row);
	record_text(&record, ATTRIBUTE_sensors_name, name);
	record_number(&record, ATTRIBUTE_sensors_temperature, degrees);
	read_limit(&record, ATTRIBUTE_sensors_high, fd, sensor, "max");
	read_limit(&record, ATTRIBUTE_sensors_critical, fd, sensor, "crit");
}

/* Each read is a command to the firmware, so one that failed is not repeated at once. */
static void read_sensor(const struct scan_scope *scope, int fd, unsigned int sensor)
{
	char source[32], text[TEXT_FILE_SIZE];
	const struct name *name;
	const char *reason;

	snprintf(source, sizeof(source), "hwmon/temp%u", sensor);
	name = scan_name(scope->scan, source);
	reason = scope_should_skip(scope, name);
	if (!reason) {
		int error = read_item(fd, sensor, "input", text);

		reason = error ? error_reason(error) : NULL;
		scope_note(scope, name, reason);
	}
	if (reason)
		record_skipped(scope->scan, "temperature", reason);
	else if (!isnan(parse_degrees(text)))
		add_sensor(scope->scan, fd, sensor, parse_degrees(text));
}

static int is_sensor(const struct dirent *file)
{
	return extended_glob_matches("temp+([0-9])_input", file->d_name);
}

/* A driver hides the sensors that its card lacks, so their numbers can have gaps. */
static void read_chip(const struct scan_scope *scope, int parent_fd, const char *name)
{
	int fd = openat(parent_fd, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct dirent **files = NULL;
	int count;

	if (fd < 0)
		return;
	count = scandirat(fd, ".", &files, is_sensor, versionsort);
	for (int i = 0; i < count; i++) {
		read_sensor(scope, fd, strtoul(files[i]->d_name + strlen("temp"), NULL, 10));
		free(files[i]);
	}
	free(files);
	close(fd);
}

void hwmon_read(const struct scan_scope *scope, const char *function)
{
	char path[PATH_MAX + NAME_MAX];
	const struct dirent *entry;
	DIR *directory;

	snprintf(path, sizeof(path), "%s/hwmon", function);
	directory = opendir(path);
	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (starts_with(entry->d_name, "hwmon"))
			read_chip(scope, dirfd(directory), entry->d_name);
	closedir(directory);
}
