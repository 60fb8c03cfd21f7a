// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A total is the sum of the differences of successive snapshots, so no wrap or reset lowers it. */
#include <errno.h>
#include <limits.h>
#include <time.h>

#include "port_points.h"
#include "util/array.h"
#include "util/nanoseconds.h"

/* As for the sets of a hwcnt device. */
#define CACHE_PERIOD_NS (NS_PER_SECOND / 10)

static uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static int find_value(const struct port_points *points, const struct hwcnt_snapshot *snapshot,
		      const struct port_point *point, const struct hwcnt_value **value)
{
	const struct library *library = &points->library;
	const struct hwcnt_device *device = library->snapshot_find_device(snapshot, points->device);
	const struct hwcnt_port *port;

	if (!device)
		return EIO;
	port = library->device_find_port(device, point->port);
	if (!port)
		return EINVAL;
	*value = library->values_find(library->port_get_values(port), point->name);
	if (!*value || (*value)->flags & HWCNT_VALUE_ABSENT)
		return EOPNOTSUPP;
	return (*value)->unavailable ? EIO : 0;
}

/* To all totals or to none, so that a later difference can make up for a read that failed. */
static int add_difference(struct port_points *points, const struct hwcnt_snapshot *difference)
{
	const struct hwcnt_value *value;

	for (size_t i = 0; i < points->count; i++)
		if (find_value(points, difference, &points->points[i], &value))
			return EIO;
	for (size_t i = 0; i < points->count; i++) {
		struct port_point *point = &points->points[i];

		if (find_value(points, difference, point, &value))
			continue;
		point->total += value->value;
		if (value->flags & (HWCNT_VALUE_RESET | HWCNT_VALUE_SATURATED))
			point->has_missed = true;
	}
	return 0;
}

/* Keeps @snapshot if it succeeds. */
static int advance(struct port_points *points, struct hwcnt_snapshot *snapshot, uint64_t start_ns)
{
	const struct library *library = &points->library;
	struct hwcnt_snapshot *difference;
	int error;

	if (points->last) {
		error = -library->snapshot_diff(points->last, snapshot, &difference);
		if (error)
			return error;
		error = add_difference(points, difference);
		library->snapshot_free(difference);
		if (error)
			return error;
		library->snapshot_free(points->last);
	}
	points->last = snapshot;
	points->last_ns = start_ns;
	return 0;
}

static int take(const struct port_points *points, struct hwcnt_reader *reader,
		struct hwcnt_snapshot **snapshot)
{
	if (points->take)
		return points->take(points, snapshot);
	return -points->library.reader_take(reader, snapshot);
}

static int refresh(struct port_points *points)
{
	uint64_t start_ns = monotonic_ns();
	struct hwcnt_snapshot *snapshot;
	int error = take(points, points->reader, &snapshot);

	if (error)
		return error;
	error = advance(points, snapshot, start_ns);
	if (error)
		points->library.snapshot_free(snapshot);
	return error;
}

static int select_point(const struct port_points *points, struct hwcnt_reader *reader,
			const struct port_point *point)
{
	char port[NAME_MAX + sizeof("/255")];
	int error;

	snprintf(port, sizeof(port), "%s/%u", points->device, point->port);
	error = points->library.reader_select_device(reader, port);
	if (!error)
		error = points->library.reader_select_counter(reader, point->name);
	return -error;
}

/* Has @reader take the first snapshot that has @added too. */
static int start_reader(struct port_points *points, struct hwcnt_reader *reader,
			const struct port_point *added)
{
	uint64_t start_ns = monotonic_ns();
	int error = select_point(points, reader, added);
	struct hwcnt_snapshot *snapshot;
	const struct hwcnt_value *value;

	for (size_t i = 0; !error && i < points->count; i++)
		error = select_point(points, reader, &points->points[i]);
	if (!error)
		error = take(points, reader, &snapshot);
	if (error)
		return error;

	error = find_value(points, snapshot, added, &value);
	if (!error && value->flags & HWCNT_VALUE_SATURATED)
		error = EOVERFLOW;
	if (!error)
		error = advance(points, snapshot, start_ns);
	if (error)
		points->library.snapshot_free(snapshot);
	return error;
}

int port_points_attach(struct port_points *points, const struct library *library,
		       const char *device, uint8_t port, const char *name, uint32_t index)
{
	const struct hwcnt_definition *definition = library->definition_find(name);
	struct port_point added = { .port = port, .index = index };
	struct hwcnt_reader *reader;
	int error;

	if (!definition)
		return ENOENT;
	if (definition->is_gauge)
		return EINVAL;
	added.name = definition->name;
	points->library = *library;
	points->device = device;
	if (!array_make_room((void **)&points->points, points->count, sizeof(added)))
		return ENOMEM;

	/* A reader's selection is fixed by its first snapshot. */
	reader = library->reader_new();
	if (!reader)
		return ENOMEM;
	error = start_reader(points, reader, &added);
	if (error) {
		library->reader_free(reader);
		return error;
	}
	if (points->reader)
		library->reader_free(points->reader);
	points->reader = reader;
	points->points[points->count++] = added;
	return 0;
}

int port_points_read(struct port_points *points, uint64_t *values, uint32_t nvalues,
		     bool may_be_cached)
{
	bool has_missed = false;
	int error = 0;

	if (!points->count)
		return 0;
	if (!may_be_cached || monotonic_ns() - points->last_ns >= CACHE_PERIOD_NS)
		error = refresh(points);
	for (size_t i = 0; i < points->count; i++) {
		const struct port_point *point = &points->points[i];

		if (point->index >= nvalues)
			continue;
		values[point->index] += point->total;
		has_missed |= point->has_missed;
	}
	return !error && has_missed ? ENODATA : error;
}

void port_points_free(struct port_points *points)
{
	if (points->count) {
		points->library.snapshot_free(points->last);
		points->library.reader_free(points->reader);
	}
	free(points->points);
}
